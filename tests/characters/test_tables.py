"""The tables of strokes and components, and the queries that show them."""

import json

import pytest
from helpers import from_rows, run, topical_sentences, train, write

import hanvec
from hanvec.errors import InputError, OptionError


@pytest.mark.parametrize(
    ("character", "strokes", "classes", "radical", "components"),
    [
        ("河", "㇔㇔㇀㇐㇑㇕㇐㇚", "44112512", "水", "氵可"),
        ("打", "㇐㇚㇀㇐㇚", "12112", "手", "扌丁"),
        ("財", "㇑㇕㇐㇐㇐㇒㇔㇐㇚㇒", "2511134123", "貝", "貝才"),
        ("讠", "㇔㇊", "45", "讠", "讠"),
        ("势", "㇐㇚㇀㇒㇈㇔㇆㇒", "12135453", "力", "执力"),
        ("木", "㇐㇑㇒㇏", "1234", "木", "木"),
        ("⽊", "㇐㇑㇒㇏", "1234", "木", "木"),
        ("𠮷", "", "", "口", ""),
        ("⺮", "", "", "", ""),
    ],
)
def test_how_a_character_is_written(topical, character, strokes, classes, radical, components):
    found = topical.character(character)
    assert (found.strokes, found.stroke_classes) == (strokes, classes)
    assert (found.radical, found.components, found.strokes_are_built) == (
        radical,
        components,
        False,
    )


def test_strokes_outside_the_table_are_built_from_components(topical):
    found = topical.character("埜")
    assert found.strokes_are_built
    assert found.stroke_classes == "1234" * 2 + "121"


def test_a_component_lies_among_the_words_that_are_written_with_it():
    words = {
        "河": [1, 0, 1],
        "海洋": [1, 0.1, 1],
        "水": [1, 0, 0.9],
        "树": [0, 1, 1],
        "森林": [0, 1, 1],
    }
    vectors = from_rows(words, list(words.values()))
    nearest = vectors.character("沐", 3).nearest
    assert list(nearest) == ["氵", "木"]
    assert {word for word, _ in nearest["氵"]} == {"河", "海洋", "水"}
    assert {word for word, _ in nearest["木"][:2]} == {"树", "森林"}
    assert vectors.character("氵", 3).nearest == {"氵": nearest["氵"]}
    assert vectors.character("猫").nearest == {}


@pytest.mark.parametrize("text", ["", "河水", "a"])
def test_only_one_han_character_can_be_shown(topical, text):
    with pytest.raises(OptionError, match="not one Han character"):
        topical.character(text)


def test_the_command(model, topical):
    shown = run("character", model, "狐", "-k", 2).stdout
    assert "components  犭 瓜" in shown
    assert f"near 犭     {topical.character('狐').nearest['犭'][0][0]}" in shown
    assert shown.count("█") > 50
    assert "no glyph" in run("character", model, "\U000323af").stderr
    facts = json.loads(run("character", model, "狐", "--json", "-k", 2).stdout)
    assert (facts["stroke_classes"], len(facts["nearest"]["犭"])) == ("35333544", 2)


@pytest.mark.parametrize(
    "text",
    [
        "𠮷 土 口\n",
        "𠮷土口",
        "𠮷\t⿱土口",
        '\ufeff# 字,部件\r\n"𠮷","土 口"\r\n,\r\n',
        "𠮷：土、口\n",
        "𠮷\t士\t口\n𠮷\u3000土\u3000口\n",
    ],
)
def test_the_users_components_build_strokes_and_stay_with_the_model(tmp_path, capsys, text):
    options = {"model": "cw2vec", "components": write(tmp_path / "mine.txt", text), "quiet": False}
    train([["𠮷", "大"]] * 9, **options).save(tmp_path / "m")
    assert "The strokes of 1 character are built from components" in capsys.readouterr().err
    found = hanvec.load(tmp_path / "m", limit=1).character("𠮷")
    assert (found.components, found.stroke_classes) == ("土口", "121251")
    assert b"mine" not in (tmp_path / "m/hanvec.json").read_bytes()


def test_components_that_go_round_in_a_circle_give_no_strokes(tmp_path):
    table = write(tmp_path / "mine.txt", "𠮷 𩸽 𩸽 口\n𩸽 𠮷 𠮷\n")
    assert train([["𠮷", "大"]] * 9, model="cw2vec", components=table).character("𠮷").strokes == ""


@pytest.mark.parametrize(
    "text",
    [
        "河 a\n",
        "河水 氵\n",
        "河\n",
        "字,部件\n",
        "河\t水 可\t氵 可\n",
        "河 " + "氵" * 201,
        "# none\n",
    ],
)
def test_a_bad_table_of_components(tmp_path, text):
    with pytest.raises(InputError, match=r"mine\.txt"):
        train(topical_sentences(9), model="jwe", components=write(tmp_path / "mine.txt", text))
