"""Real servers, and a real browser on what looks to it like a machine with no Chinese font."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import numpy as np
import pytest
from helpers import HANVEC, environment
from playwright.sync_api import sync_playwright

from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome"]
AWKWARD = [
    "<script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1>",
    "<a href=x>y</a>",
    "<b>粗</b>",
    "a<br>b",
    "</s>",
    "&amp;",
    "$x^2$",
    "%{x}",
    "a/b?c#d",
    "a+b&k=1",
    " ",
    "𠮷",
]


@contextmanager
def _serving(*arguments, command=(*HANVEC, "explore"), **variables):
    process = subprocess.Popen(
        [*command, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=environment(**variables),
    )
    with process:
        try:
            found = re.search(r"http://\S+", process.stdout.readline())
            assert found, process.stderr.read()
            process.url = found[0]
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    """Start `hanvec explore`, and give its process with the `url` that it printed."""
    return _serving


@pytest.fixture(scope="module")
def site(model):
    with _serving(model, "--no-browser") as process:
        yield process.url


@pytest.fixture(scope="session")
def awkward_words():
    return AWKWARD


@pytest.fixture(scope="module")
def awkward_site(tmp_path_factory):
    """Words alone, with no counts. 猫 and 狗 are equal, so their maps differ only in the labels."""
    words = [*AWKWARD, "猫", "狗", "\U000323af", "零"]
    matrix = np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32)
    matrix[words.index("狗")], matrix[words.index("零")] = matrix[words.index("猫")], 0
    folder = tmp_path_factory.mktemp("awkward") / "&amp;"
    Vectors(Contents.of(words, matrix)).save(folder)
    with _serving(folder, "--no-browser") as process:
        yield process.url


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("needs Chromium or Chrome on PATH, as from `apt-get install chromium`")
    # Matplotlib's fonts are a set with no Chinese that every test machine has.
    from matplotlib import get_data_path

    folder = tmp_path_factory.mktemp("fonts")
    (folder / "fonts.conf").write_text(
        f"<fontconfig><dir>{get_data_path()}/fonts/ttf</dir><cachedir>{folder}</cachedir>"
        "<selectfont><rejectfont><glob>*LastResort*</glob></rejectfont></selectfont></fontconfig>",
        encoding="utf-8",
    )
    variables = os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, env=variables)


@pytest.fixture
def visit(browser):
    """Open a query in a new tab. Any script error, or request to another origin, fails the test."""
    faults = []

    def open_page(url, *, width=1200, without=None, **query):
        page = pages.enter_context(browser.new_page(viewport={"width": width, "height": 900}))
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))
        page.on(
            "request", lambda it: it.url.removeprefix("blob:").startswith(url) or faults.append(it)
        )
        if without:
            page.route(url + without, lambda route: route.abort())
        page.goto(f"{url}#{urlencode(query)}")
        page.wait_for_selector("main[aria-busy=false]")
        return page

    with ExitStack() as pages:
        yield open_page
    assert not faults
