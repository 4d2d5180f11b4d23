"""The page, in headless Chromium."""

import io
import sys
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

LISTED, LABELS = "#neighbours bdi", "#map .annotation-text"


def search(page, word):
    page.fill("[name=word]", word)
    page.keyboard.press("Enter")


def wait_for(page, word):
    expect(page.locator("#headline bdi").first).to_have_text(word)
    page.wait_for_selector("main[aria-busy=false]")


def texts(page, selector):
    return [text for text in page.locator(selector).all_text_contents() if text]


def click_centre(page, locator):
    """Plotly lays other elements over what it draws, so use the mouse as a person would."""
    box = locator.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def save(page):
    with page.expect_download() as waiting:
        page.click("#save")
    return waiting.value.suggested_filename, pixels(waiting.value.path().read_bytes())


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("L"))


def test_search_click_through_and_go_back(visit, site, topical):
    page = visit(site)
    expect(page.locator("#model")).to_contain_text("中文 模型")
    search(page, " 小猫 ")
    wait_for(page, "小猫")
    nearest = topical.most_similar("小猫", topn=20)
    assert texts(page, LISTED) == [word for word, _ in nearest]
    assert texts(page, "#neighbours .figure") == [f"{cosine:.3f}" for _, cosine in nearest]
    assert texts(page, LABELS) == ["小猫", *texts(page, LISTED)]
    assert not page.locator(".composed").count()

    page.locator(LISTED, has_text="火车").click()
    wait_for(page, "火车")
    click_centre(page, page.locator(LABELS, has_text="大雨"))
    wait_for(page, "大雨")
    click_centre(page, page.locator("#map .point").first)  # the furthest word's dot
    expect(page.locator("#headline bdi")).not_to_have_text("大雨")
    page.go_back()
    wait_for(page, "大雨")
    page.go_back()
    wait_for(page, "火车")
    page.go_forward()
    wait_for(page, "大雨")
    page.select_option("#count", "10")
    expect(page.locator(LISTED)).to_have_count(10)
    page.reload()
    wait_for(page, "大雨")
    assert len(texts(page, LISTED)) == 10
    assert page.input_value("[name=word]") == "大雨"


def test_characters_and_composed_and_unknown_words(visit, site, topical):
    page = visit(site, word="小猫")
    assert texts(page, ".card h3") == ["小", "猫"]
    assert texts(page, ".row b") == ["0.50", "0.25", "0.25"]
    used = page.locator(".prototype.used").last
    (prototype,) = topical.prototypes("猫", 6)
    nearest = [word for word, _ in prototype.nearest]
    assert used.locator("bdi").all_text_contents() == [prototype.key, *nearest, *prototype.words]

    search(page, "大猫")
    wait_for(page, "大猫")
    expect(page.locator(".composed")).to_be_visible()
    assert texts(page, LABELS)[0] == "大猫 (composed)"
    assert texts(page, ".row b") == ["0.50", "0.50"]

    search(page, "<i>nothing")
    expect(page.locator("#message")).to_contain_text("'<i>nothing' is not in the vocabulary")
    expect(page.locator("#result")).to_be_hidden()


def test_analogy(visit, site, topical):
    page = visit(site)
    page.click("#analogy-tab")
    expect(page.locator("#message")).to_contain_text("Try an analogy")
    for name, word in zip("abc", ["小猫", "大猫", "火车"], strict=True):
        page.fill(f"[name={name}]", word)
    page.keyboard.press("Enter")
    wait_for(page, "小猫")
    answers = [word for word, _ in topical.analogy("小猫", "大猫", "火车", 20)]
    assert texts(page, LISTED) == answers
    assert texts(page, "#headline bdi") == ["小猫", "大猫", "火车", answers[0]]
    assert page.locator(".composed").count() == 1
    assert save(page)[0] == "hanvec-小猫-大猫-火车.png"


def test_words_stay_text(visit, awkward_site, awkward_words):
    page = visit(awkward_site, word="猫")
    expect(page.locator("#model strong")).to_have_text("&amp;")
    labels = texts(page, LABELS)
    for word in awkward_words:
        seen = word.replace(" ", "␣")
        assert (seen[:12] + "…" * (len(seen) > 12)) in labels
        page.locator("#neighbours").get_by_text(seen, exact=True).click()
        wait_for(page, seen)
        assert page.input_value("[name=word]") == word
        assert not page.locator("main script, main img, #map a, #map tspan").count()
    assert page.evaluate("window.hacked") is None

    search(page, awkward_words[0])
    wait_for(page, awkward_words[0])
    assert save(page)[0] == "hanvec-_script_window_h.png"
    page.locator("#map .point").last.hover(force=True)
    expect(page.locator("#map .hovertext")).to_have_text(awkward_words[0])
    click_centre(page, page.locator("#map").get_by_text("␣", exact=True))
    wait_for(page, "␣")
    search(page, "零")
    expect(page.locator("#neighbours")).to_contain_text("all zeros")
    expect(page.locator("#parts")).to_contain_text("no characters")


def test_the_policy_stops_scripts_and_other_origins(browser, site, awkward_site):
    with browser.new_page() as page:
        page.goto(site)
        attempt = "url => fetch(url, {mode: 'no-cors'}).catch(() => {})"
        with page.expect_console_message(lambda it: "Security Policy" in it.text):
            page.evaluate(attempt, awkward_site)
        with page.expect_console_message(lambda it: "inline" in it.text):
            page.evaluate("document.body.innerHTML = '<img src=x onerror=window.hacked=1>'")
        assert page.evaluate("window.hacked") is None


def as_drawn(page, word):
    """A word's pixels in the search box, the headline, the map and the saved picture."""
    search(page, word)
    page.wait_for_function("word => document.title.startsWith(word)", arg=word)
    page.wait_for_selector("main[aria-busy=false]")
    places = ["[name=word]", "#headline h1", "#map"]
    return [*(pixels(page.locator(it).screenshot()) for it in places), save(page)[1]]


@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig can hide the system's fonts")
def test_no_boxes_without_a_chinese_font(visit, awkward_site):
    page = visit(awkward_site, k=1)
    for cat, dog in zip(as_drawn(page, "猫"), as_drawn(page, "狗"), strict=True):
        assert not np.array_equal(cat, dog)
    assert texts(page, LABELS) == ["狗", "猫"]
    search(page, "\U000323af")  # which no font has
    wait_for(page, "[U+323AF]")
    assert texts(page, LABELS)[0] == "[U+323AF]"

    # The control: without our font this browser does draw boxes, and then the labels are codes.
    page = visit(awkward_site, without="font.otf", k=1)
    assert np.array_equal(as_drawn(page, "猫")[0], as_drawn(page, "狗")[0])
    assert texts(page, LABELS) == ["[U+72D7]", "[U+732B]"]


def test_a_late_answer_and_an_input_method(visit, site):
    page, held = visit(site), []
    page.route("**/api/word?word=%E5%B0%8F%E7%8C%AB*", lambda route: held.append(route))
    with page.expect_request("**/api/word*"):
        search(page, "小猫")
    search(page, "火车")
    wait_for(page, "火车")
    held[0].continue_()

    page.fill("[name=word]", "")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "da", "selectionStart": 2, "selectionEnd": 2})
    page.keyboard.press("Enter")
    page.wait_for_timeout(400)  # for either to do its harm
    assert texts(page, "#headline bdi") == ["火车"]
    assert page.title() == "火车 · hanvec"


def test_labels_keep_apart_on_a_phone(visit, site):
    page = visit(site, width=340, word="小猫")  # three tight clusters
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    boxes = page.eval_on_selector_all(LABELS, "all => all.map(it => it.getBoundingClientRect())")
    assert len(boxes) >= 16
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) <= 1


def test_strokes_and_components_are_shown_even_without_a_vector(visit, site, topical):
    page = visit(site)
    search(page, "猎狗")
    wait_for(page, "猎狗")
    assert texts(page, ".glyph") == ["猎", "狗"]
    dog = page.locator(".written").last
    expect(dog).to_contain_text("8 strokes")
    expect(dog).to_contain_text("犭 句")
    dog.get_by_role("link", name="犭").click()
    expect(page.locator("#message")).to_contain_text("No vector for that word")
    nearest = [word for word, _ in topical.character("犭", 6).nearest["犭"]]
    expect(page.locator(".near .words div a")).to_have_text(nearest)
