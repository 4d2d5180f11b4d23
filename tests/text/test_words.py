"""From text to words: kinds, segmenting, folding and word lists."""

import pytest
import rjieba
from helpers import BASE, DATA, counts, train, write

import hanvec
from hanvec.errors import HanvecWarning, InputError
from hanvec.text.files import BLOCK


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["今天天气很好，我们去公园散步。"], "raw"),
        (["好的", "谢谢", "再见", "你好吗"], "raw"),
        (["央行宣布降息 股市应声大涨", "国足再度失利 主帅面临下课"], "raw"),
        (["使用 Python 的 API 来训练一个中文词向量模型，然后用 NumPy 保存到磁盘。"], "raw"),
        (["今天 天气 很 好 ， 中华人民共和国 成立 了 。"], "segmented"),
        (["好评\t北京\t送餐很快而且味道不错下次还会再点", "差评 上海 慢"], "raw"),
        (["今天_t 天气_n 很_d 好_a"], "tagged"),
        (["今天/ 天气/ 很/ 好"], "tagged"),
        (["the cat and/or the dog, 1/2 of them"], "segmented"),
        (["今天/t 天气/n 很/d 好/a 。/w"], "tagged"),
    ],
)
def test_the_kind_is_detected(lines, kind):
    assert train(lines * 3).info()["corpus"]["input"] == [kind]


def test_the_kind_can_be_stated():
    assert set(train(["我们喜欢 学习中文"], input="segmented").words) == {"我们喜欢", "学习中文"}
    assert set(train(["a/n b/v"], input="segmented").words) == {"a/n", "b/v"}
    assert "喜欢" in train(["我 喜欢你 啊"], input="raw")


def test_files_of_different_kinds_make_one_vocabulary():
    vectors = train([DATA / f"corpus_{kind}.txt" for kind in ("plain", "unsegmented", "pos")])
    assert vectors.info()["corpus"]["input"] == ["raw", "segmented", "tagged"]
    assert counts(vectors)["喜欢"] == 25


def test_raw_text_is_segmented():
    words = train(DATA / "corpus_unsegmented.txt").words
    assert {"小猫", "喜欢", "院子"} <= set(words)
    assert max(map(len, words)) <= 3


def test_threads_do_not_change_the_segmentation():
    lines = [f"第{i % 97}只小猫在院子里睡觉，{i % 89}只小狗喜欢跑步。" for i in range(BLOCK // 8)]
    one, three = (counts(train(lines, threads=threads, epochs=1)) for threads in (1, 3))
    assert list(one.items()) == list(three.items())


def test_traditional_text_is_cut_like_simplified_and_stays_traditional():
    words = train(["我們在臺灣學習 自然語言處理，這個軟體很好用。"]).words
    assert {"我們", "臺灣", "學習", "處理", "這個"} <= set(words)


def test_tagged_text():
    found = counts(train(DATA / "corpus_pos.txt"))
    assert (len(found), found["研究"], found["1/2"]) == (7, 10, 5)


def test_tagged_phrases_lose_their_brackets():
    words = train(["[中央/n 电视台/n]nt 的/u [/w //w 未标"]).words
    assert set(words) == {"中央", "电视台", "的", "[", "/", "未标"}


def test_a_long_word():
    vectors = train(DATA / "corpus_long_word.txt")
    assert set(vectors.words) == {*BASE, "长" * 40}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fold_width": False}, "电脑 電腦 CPU ＣＰＵ cpu 12 １２"),
        ({}, "电脑 電腦 CPU cpu 12"),
        ({"fold_case": True, "fold_traditional": True}, "电脑 cpu 12"),
    ],
)
def test_folding_is_saved_and_applied_to_queries(tmp_path, options, words):
    train(DATA / "corpus_variants.txt", **options).save(tmp_path / "m")
    vectors = hanvec.load(tmp_path / "m")
    assert set(vectors.words) == set(words.split())
    assert all(word in vectors for word in ["電腦", "ＣＰＵ", "１２"])
    assert ("Ｃｐｕ" in vectors) == ("fold_case" in options)
    if "fold_traditional" in options:
        assert (vectors["腦電"] == vectors["脑电"]).all()


def test_width_folding_is_not_nfkc():
    assert set(train([["①", "㎡", "¨", "ｶ", "Ａ！～"]]).words) == {"①", "㎡", "¨", "ｶ", "A!~"}


def test_full_width_numbers_in_raw_text_stay_whole():
    assert "1998" in train(["那是１９９８年发生的事情"]).words


@pytest.mark.parametrize(
    ("name", "options"),
    [("bom_crlf", {}), ("gbk", {"encoding": "gb18030"}), ("gbk", {"list_encoding": "gb18030"})],
)
def test_a_user_dictionary(tmp_path, name, options):
    corpus = write(tmp_path / "a.txt", "云朵猫窝和星砂狗粮", options.get("encoding", "utf-8"))
    train(corpus, user_dict=DATA / f"userdict_{name}.txt", **options).save(tmp_path / "m")
    vectors = hanvec.load(tmp_path / "m")
    assert vectors.words == ["云朵猫窝", "和", "星砂狗粮"]
    assert vectors.embed(["星砂狗粮"])[0] == pytest.approx(vectors["星砂狗粮"])
    assert "云朵猫窝" not in rjieba.cut("云朵猫窝"), "other users of rjieba are not affected"


def test_dictionary_words_of_every_form():
    entries = [
        "卡尔·马克思 10 nr",
        "〇〇七",
        "雲朵貓窩\t99",
        "星砂狗粮，1000,n",
        "# 注 释",
        "",
        "Ｑ币卡",
    ]
    words = train(["卡尔·马克思和〇〇七在雲朵貓窩用Q币卡买星砂狗粮"], user_dict=entries).words
    assert {"卡尔·马克思", "〇〇七", "雲朵貓窩", "星砂狗粮", "Q币卡"} <= set(words)


def test_words_of_letters_are_never_cut_inside():
    words = train(
        ["我们用OpenAI和IL-10买T恤衫喝café说привет"], user_dict=["AI", "IL-1", "T恤"]
    ).words
    assert {"OpenAI", "IL-10", "T恤衫", "café", "привет"} <= set(words)


@pytest.mark.parametrize("content", ["的 了", "的,了", "的，了，", '"的","了"', "的,10\n了\t10\tu"])
def test_word_lists_as_people_save_them(tmp_path, content, capsys):
    path = write(tmp_path / "stop.txt", content)
    vectors = train(["猫 的 鱼 了 10 , u 吗"], stop_words=[str(path), "吗\n", "呢"], quiet=False)
    assert set(vectors.words) == {"猫", "鱼", "10", ",", "u"}
    assert "--stop-words: the corpus has 3 of its 4 words" in capsys.readouterr().err


def test_bad_dictionaries(tmp_path):
    corpus = DATA / "corpus_unsegmented.txt"
    with pytest.raises(InputError, match=r"userdict_gbk.txt, line 1: .*--encoding gb18030.*utf-16"):
        train(corpus, user_dict=DATA / "userdict_gbk.txt")
    with pytest.raises(InputError, match=r"d.txt, line 2: .*not a dictionary entry"):
        train(corpus, user_dict=write(tmp_path / "d.txt", "云朵 5\n猫窝 很多 n\n"))
    with pytest.warns(HanvecWarning, match="line 1: skipped"):
        train(corpus, user_dict=["Visual Basic 5"])
    with pytest.warns(HanvecWarning, match="is empty"):
        train(corpus, user_dict=write(tmp_path / "d.txt", "\n"))


def test_stop_words_and_punctuation(tmp_path):
    stop_words = write(tmp_path / "stop.txt", "\ufeff# 停用词 表\r\n的\r\n\r\nＴｈｅ \r\n")
    vectors = train(
        ["猫 的 鱼 ， …… The C++ 3.5 ～ 😀 停用词"], stop_words=stop_words, drop_punctuation=True
    )
    assert set(vectors.words) == {"猫", "鱼", "C++", "3.5", "😀", "停用词"}
