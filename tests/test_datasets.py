"""Named files, from a real server on loopback."""

import hashlib
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import DATA, run, topical_sentences, train, write

import hanvec
from hanvec.datasets import BENCHMARKS, WORD_LISTS
from hanvec.errors import InputError

PLAIN = DATA / "vec_plain.vec"
PAIRS = "小猫\t小狗\t9\r\nOPEC\t石油\t2\r\n小猫\t院子\t2"
PUBLISHED = os.environ.get("HANVEC_DATA")  # read before the tests point it elsewhere


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve some text as a named file, with the checksum to match."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")

    def publish(table, name, text):
        digest = hashlib.sha256(text.encode()).hexdigest()
        monkeypatch.setitem(table, name, table[name]._replace(sha256=digest))
        return write(tmp_path / "site" / table[name].place, text)

    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HANVEC_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        yield publish
        server.shutdown()


def test_a_file_is_fetched_once(publish):
    served = publish(BENCHMARKS, "wordsim-296", PAIRS)
    first = hanvec.evaluate(PLAIN, "wordsim-296")
    assert (first.benchmark, first.pairs, first.missing) == ("wordsim-296", 2, [])
    served.unlink()
    assert hanvec.evaluate(PLAIN, "WordSim-296") == first
    assert os.listdir(os.environ["HANVEC_DATA"]) == ["297.txt"]  # noqa: PTH208


@pytest.mark.skipif(os.name == "nt", reason="the user's cache folder cannot be moved")
def test_the_users_cache_is_the_default_and_mends_itself(publish, tmp_path, monkeypatch):
    monkeypatch.delenv("HANVEC_DATA")
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    publish(BENCHMARKS, "wordsim-240", PAIRS)
    hanvec.evaluate(PLAIN, "wordsim-240")
    (cached,) = (tmp_path / "home").rglob("240.txt")
    cached.write_bytes(b"damaged")
    assert hanvec.evaluate(PLAIN, "wordsim-240").pairs == 3


def test_a_wrong_or_absent_download_is_not_kept(publish):
    served = publish(BENCHMARKS, "wordsim-240", PAIRS)
    write(served, "<html>Please log in</html>")
    with pytest.raises(InputError, match="wrong checksum"):
        hanvec.evaluate(PLAIN, "wordsim-240")
    served.unlink()
    with pytest.raises(InputError, match="HTTP status 404"):
        hanvec.evaluate(PLAIN, "wordsim-240")
    assert not list(Path(os.environ["HANVEC_DATA"]).iterdir())


def test_a_different_file_in_the_users_folder_is_refused_and_kept(publish):
    publish(BENCHMARKS, "wordsim-240", PAIRS)
    own = write(Path(os.environ["HANVEC_DATA"], "240.txt"), "小猫 小狗 1\n")
    with pytest.raises(InputError, match=r"240\.txt: this is not the published file"):
        hanvec.evaluate(PLAIN, "wordsim-240")
    assert own.read_text(encoding="utf-8") == "小猫 小狗 1\n"


def test_offline_the_error_says_which_file_to_put_where():
    message = run("evaluate", PLAIN, "cos960", status=1).stderr
    assert f"/{BENCHMARKS['cos960'].place} and save it as " in message
    assert str(Path(os.environ["HANVEC_DATA"], "COS960_all.txt")) in message


def test_the_authors_word_list_has_a_name(publish):
    publish(WORD_LISTS, "cwe-whole-words", "火车\n汽车\n")
    options = {"whole_words": "cwe-whole-words", "detect_names": False, "encoding": "gb18030"}
    assert train(topical_sentences(30), **options).info()["whole_words"] == 2


@pytest.mark.skipif(not PUBLISHED, reason="HANVEC_DATA does not point at the published files")
def test_the_published_files(monkeypatch):
    monkeypatch.setenv("HANVEC_DATA", PUBLISHED)
    results = [vars(hanvec.evaluate(PLAIN, name)) for name in BENCHMARKS]
    sizes = [each.get("pairs") or each["questions"] for each in results]
    assert sizes == [240, 296, 960, 1124, 10177, 7636]
