"""Published files that users call by name. Each is fetched on first use, and checked."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import InputError
from hanvec.settings import StrPath

FOLDER_VARIABLE, MIRROR_VARIABLE = "HANVEC_DATA", "HANVEC_DATA_URL"
GITHUB = "https://raw.githubusercontent.com"
SECONDS_TO_WAIT = 20

_CWE = "Leonard-Xu/CWE/bc55e88a4be9480d585f009e36ce169ec041ae15/data"
_CA8 = "Embedding/Chinese-Word-Vectors/3096a475f79f218dde7b413dcc6b507d302b7f46/testsets/CA8"


class Dataset(NamedTuple):
    """A file on GitHub."""

    place: str  # repository, commit and path
    sha256: str
    without: str | None = None  # a word whose rows are no part of the named set


BENCHMARKS = {
    "wordsim-240": Dataset(
        f"{_CWE}/240.txt", "822b25ceba0f6b916355e20a6611704de4b65933898196ee19de95f9c0203483"
    ),
    "wordsim-296": Dataset(
        f"{_CWE}/297.txt",
        "d2e7a4b162e79ef619b0c57c3019adf3d1ae1d12fe3ca11e9a86e4e0df879664",
        without="OPEC",
    ),
    "cos960": Dataset(
        "thunlp/COS960/037bb9ab0e116f1e1a3ead50d97e971bd277f2df/COS960_all.txt",
        "54b91c51723dba2cd9fb7ec1f2643230fc58311442b8c5408cb991d2e6a421a7",
    ),
    # Later commits drop the 171 repeated questions, which the paper counts.
    "cwe-analogy": Dataset(
        "Leonard-Xu/CWE/44536573c10ca5ff3a3a7a9a21afd378108afbf1/data/analogy.txt",
        "141a58c1e46d9c702734f2c170ef6e6b4c538dac096a32b8bf4cec54fc400c63",
    ),
    "ca8-morphological": Dataset(
        f"{_CA8}/morphological.txt",
        "ed47740c28d5ce052f205e7ffff8e28dfefe451fcd39867bbe98ef710cc6bf4f",
    ),
    "ca8-semantic": Dataset(
        f"{_CA8}/semantic.txt", "aed64568e6350ce08f7b9e4af2bd8aadd7ff0498b812cd94c660638ed8ad1f4a"
    ),
}
WORD_LISTS = {
    "cwe-whole-words": Dataset(
        f"{_CWE}/non-composition.txt",
        "3778b67ee8a8a3296ba1513151cf8eca2d05d1dc55ce5e7cc57586af36af1450",
    ),
}


def name_in(datasets: dict[str, Dataset], given: StrPath) -> str | None:
    """Return the name that was given, in any case, unless a file of the user's has it."""
    name = os.fspath(given).lower()
    return name if name in datasets and not Path(given).is_file() else None


def fetch(dataset: Dataset) -> Path:
    """Return the file's path, after downloading it if need be."""
    own_folder = os.environ.get(FOLDER_VARIABLE)
    url = f"{(os.environ.get(MIRROR_VARIABLE) or GITHUB).rstrip('/')}/{dataset.place}"
    path = Path(own_folder or cache_folder(), dataset.place.rpartition("/")[2]).expanduser()
    try:
        if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == dataset.sha256:
            return path
        if own_folder and path.exists():  # pooch would replace it
            raise InputError(
                f"{path}: this is not the published file, by its checksum. It may be cut short, "
                f"edited or another version. Move it away, or replace it with {url}"
            )
        _download(url, dataset.sha256, path)
    except OSError as error:  # the errors of requests too
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP status {status}" if status else error.strerror or "the connection failed"
        raise InputError(_by_hand(path, url, cause)) from error
    return path


def cache_folder() -> Path:
    """Return hanvec's place among the user's caches."""
    import pooch

    return Path(pooch.os_cache("hanvec"))


def _download(url: str, sha256: str, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")  # it would write past --quiet
    downloader = pooch.HTTPDownloader(timeout=SECONDS_TO_WAIT)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=downloader)
    except ValueError as error:
        if isinstance(error, OSError):  # a malformed address is both
            raise
        raise InputError(_by_hand(path, url, "what arrived has the wrong checksum")) from error


def _by_hand(path: Path, url: str, cause: str) -> str:
    return (
        f"{path.name} could not be fetched ({cause}). Download {url} and save it as {path}, or set "
        f"{FOLDER_VARIABLE} to a folder that holds it, or {MIRROR_VARIABLE} to a mirror of GitHub."
    )
