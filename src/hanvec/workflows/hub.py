"""Models on the Hugging Face Hub."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import InputError
from hanvec.extras import require
from hanvec.reporting import Reporter
from hanvec.settings import FILE_SUFFIXES, MANIFEST
from hanvec.storage.companions import TRANSFORMER_FILES
from hanvec.text.files import COMPRESSED

_NAME = re.compile(
    r"(?P<scheme>hf://)?(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)"
    r"(?:@(?P<revision>[\w.-]+))?(?:/(?P<file>.+))?",
    re.ASCII,
)
_FILE_SUFFIXES = (*FILE_SUFFIXES, *COMPRESSED)


class HubName(NamedTuple):
    """A repository that holds a native folder, or a vector file in a repository."""

    repository: str
    revision: str | None
    file: str | None


def hub_name(path: object) -> HubName | None:
    """Tell a name on the Hub from a path. Anything that hints at a path makes it one."""
    if not isinstance(path, str) or not (match := _NAME.fullmatch(path)):
        return None
    is_local = os.path.lexists(match["owner"]) or match["file"] or path.endswith(_FILE_SUFFIXES)
    if is_local and not match["scheme"]:
        return None
    return HubName(match["repository"], match["revision"], match["file"])


def holds_our_model(name: HubName) -> bool:
    """Tell whether a repository has a manifest. Whatever opens it next reports any failure."""
    require("hub", f"{name.repository} is no file or folder here. To look on the Hub, hanvec")
    from huggingface_hub import hf_hub_download

    with suppress(Exception):
        return bool(hf_hub_download(name.repository, MANIFEST, revision=name.revision))
    return False


def download(name: HubName, reporter: Reporter) -> Path:
    """Return the folder or file in huggingface_hub's cache, fetched if need be."""
    place = f"{name.repository} is no file or folder here"
    require("hub", f"{place}. To look for it on the Hugging Face Hub, hanvec")
    from huggingface_hub import hf_hub_download, snapshot_download

    reporter.say(f"Opening {name.repository} from the Hugging Face Hub.")
    try:
        if name.file:
            return Path(hf_hub_download(name.repository, name.file, revision=name.revision))
        # Not the index: Faiss parses its files in C++, so a stranger's is not trusted.
        wanted = [MANIFEST, "arrays-*.safetensors", *TRANSFORMER_FILES]
        folder = Path(
            snapshot_download(name.repository, revision=name.revision, allow_patterns=wanted)
        )
    except Exception as error:  # its own, its HTTP library's and the system's share no base
        cause = str(error).strip().split("\n")[0]
        raise InputError(
            f"{place}, and the Hugging Face Hub did not give it ({type(error).__name__}: {cause}). "
            "Check the name and the network. A private model needs `hf auth login`."
        ) from error
    if not (folder / MANIFEST).exists():
        raise InputError(
            f"{name.repository}: this repository holds no hanvec model. For a vector file in it, "
            f"give hf://{name.repository}/FILE."
        )
    return folder
