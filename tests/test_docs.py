"""The manual: its examples run, its links lead somewhere, and its reference is current."""

import csv
import hashlib
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TOPICS, environment, topical_sentences, train, write
from networks import tiny_bert

import hanvec
from hanvec.cli import parser
from hanvec.datasets import BENCHMARKS
from hanvec.models import MODELS

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]
# These install, serve until they are stopped, or need a GPU, a network, other machines or a large
# corpus. Each has tests of its own.
NOT_RUN = re.compile(
    r"^(pip|make|python|torchrun) |hanvec[ .](explore|reproduce)|--device cuda|hf://|zh-news|thucnews"
    r"|mcl-wic|tatoeba|\.\.\.$"
)
SLOW = re.compile(r"--model dwe|--dim [13]00|dim=300|hanvec (classify|translate)|hanvec\.classify")
WRITTEN = re.compile(r'(?:-o |save\("|convert \S+ |"news.txt", ")([\w.-]+)')
WORDS = "智能 男人 女人 父亲 火车站 机场 沙发 河 方法 合法 苹果 手机"


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def run_block(language, code, names):
    lines = [line for line in code.splitlines() if not NOT_RUN.search(line)]
    if language == "python":
        exec("\n".join(lines), names)
        return
    for line in lines:
        if line.startswith("hanvec "):
            parser()(shlex.split(line, comments=True)[1:])
        else:
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            subprocess.run(line, shell=True, check=True, env=environment(PATH=path))


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A small file for each name that the examples use."""
    folder, known = tmp_path_factory.mktemp("samples"), WORDS.split()
    lines = [
        [*words, known[i % len(known)], "。"] for i, words in enumerate(topical_sentences(300))
    ]
    text = "".join(" ".join(words) + "\n" for words in lines)
    for name in ["corpus", "more", "news", "new", "reviews", "reviews/a", "news/a"]:
        write(folder / f"{name}.txt", text)
    write(folder / "news.txt.gz", text)  # a file's content decides, and not its name
    write(folder / "terms.txt", "智能猫窝\n")
    rows = "".join(f"{i % 3},{''.join(words)}\n" for i, words in enumerate(lines))
    write(folder / "reviews.csv", f"label,review\n{rows}")
    write(
        folder / "pairs.tsv",
        "".join(f"{''.join(it)}\tit is {i % 3} of {i}\n" for i, it in enumerate(lines[:60])),
    )
    uses = "".join(
        f"{it[0]},{it[0]}有{i}个,{it[0]}很好,{i % 2}\n" for i, it in enumerate(lines[:60])
    )
    write(folder / "pairs.csv", f"word,sentence1,sentence2,label\n{uses}")
    write(folder / "my-pairs.csv", "小猫,小狗,9\n小猫,火车,1\n火车,汽车,8\n")
    write(folder / "words.txt", "2\t3\n智能\t2\t2\t1\n能力\t0\t1\t4\n")
    write(folder / "chars.txt", "1\t3\n智\tb\t2\t0\t0\n")
    vectors = hanvec.train(lines, folder / "model", quiet=True)
    shutil.copytree(folder / "model", folder / "owner" / "name")
    tiny_bert(folder / "google-bert" / "bert-base-chinese", layers=8)
    plain = ["downloaded.txt.gz", "downloaded.txt.bz2", "downloaded.vec", "baseline.vec"]
    for name in [*plain, "other.vec", "vectors.vec", "cc.zh.300.bin.gz"]:
        hanvec.convert(vectors, folder / name)
    return folder


@pytest.fixture
def named_benchmarks(monkeypatch):
    for name, dataset in BENCHMARKS.items():
        is_pairs = name.startswith(("wordsim", "cos"))
        text = "小猫 小狗 9\n小猫 火车 1\n火车 汽车 8\n" if is_pairs else "小猫 小狗 火车 汽车\n"
        write(Path(os.environ["HANVEC_DATA"], Path(dataset.place).name), text)
        digest = hashlib.sha256(text.encode()).hexdigest()
        monkeypatch.setitem(BENCHMARKS, name, dataset._replace(sha256=digest))


def examples():
    for page in PAGES:
        for number, (language, code) in enumerate(blocks(page)):
            if page.stem not in ("tutorial", "architecture"):
                marks = [pytest.mark.slow] if SLOW.search(code) else []
                yield pytest.param(language, code, id=f"{page.stem}-{number}", marks=marks)


@pytest.mark.usefixtures("named_benchmarks")
@pytest.mark.parametrize(("language", "code"), list(examples()))
def test_an_example_runs(language, code, samples, tmp_path, monkeypatch):
    import pylopdf_fonts_zh_cn
    import torch
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    monkeypatch.setattr("hanvec.tasks.fitting.FEWEST_STEPS", 1)  # or so few texts take 100 epochs
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))
    vectors = hanvec.load(samples / "model")
    if "--from news" in code or 'start_from="news"' in code:
        shutil.rmtree("news")
        vectors.save("news")
    if font := re.search(r"--font (\S+)", code):
        shutil.copy(next(Path(pylopdf_fonts_zh_cn.__file__).parent.rglob("*.[ot]tf")), font[1])
    for path in map(Path, set(WRITTEN.findall(code))):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    names = {"hanvec": hanvec, "vectors": vectors, "words": WORDS.split(), "ids": torch.tensor([0])}
    names |= {"texts": ["小猫", "火车"] * 5, "labels": [0, 1] * 5, "task_loss": 0, "epoch": 0}
    names |= {it.__name__: it for it in (LogisticRegression, GridSearchCV, make_pipeline)}
    # A download is converted to the name that an earlier line of the same block has written.
    for part in re.split(r"(?m)^(?=hanvec convert \S+ model\b)", code):
        if re.match(r"hanvec convert \S+ model\b", part):
            shutil.rmtree("model", ignore_errors=True)
        run_block(language, part, names)


@pytest.mark.parametrize("every", [100, pytest.param(1, marks=pytest.mark.slow)])
def test_the_tutorial(every, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    _, making, *rest = blocks(ROOT / "docs/tutorial.md")
    run_block(*making, {})
    with Path("reviews.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[::every]
    with Path("reviews.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    for block in rest:
        run_block(*block, {})
    shown = capfd.readouterr()
    assert "触屏笔记本" in shown.err
    assert re.search(r"(pos|neg).*房间很干净", shown.out)
    assert hanvec.load("reviews.vec").words == hanvec.load("reviews").words


def test_a_model_takes_one_small_file(tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "pairs", None)  # so that it is removed afterwards
    (example,) = blocks(ROOT / "docs/architecture.md")
    run_block(*example, {})
    for objective in ("skipgram", "glove"):
        options = {"model": "pairs", "objective": objective, "epochs": 10}
        train(topical_sentences(), output=tmp_path / objective, **options)
        vectors = hanvec.load(tmp_path / objective)
        assert vectors.composed_from("大火车") == ["大", "火", "车", "火车"]
        assert vectors.most_similar("货车")[0][0] in TOPICS["vehicles"]
        assert vectors.explain("火车", "汽车").terms.shape[0] >= 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in titles], link


def test_the_translation_has_the_readmes_commands_and_figures():
    def facts(name):
        code = [re.sub(r" +# .*", "", it) for _, it in blocks(ROOT / name)]
        return code + re.findall(r"\d+\.\d+|docs/[\w.#-]*\w", (ROOT / name).read_text("utf-8"))

    assert sorted(facts("README.zh.md")) == sorted(facts("README.md"))


def test_the_reference_is_current():
    for page, make in runpy.run_path(str(ROOT / "tools/make_reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / page).read_text(encoding="utf-8") == make(), "run `make reference`"
