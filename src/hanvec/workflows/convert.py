"""Writing vectors in another format."""

from pathlib import Path
from typing import Literal, TypeAlias, get_args

from hanvec.errors import OptionError
from hanvec.settings import StrPath
from hanvec.storage import folder
from hanvec.text.files import COMPRESSED, format_suffix
from hanvec.vectors import Vectors
from hanvec.workflows.load import load

Format: TypeAlias = Literal["hanvec", "word2vec", "word2vec-binary"]

_BY_SUFFIX: dict[str, Format] = {".vec": "word2vec", ".txt": "word2vec", ".bin": "word2vec-binary"}
_UNCLEAR = (".csv", ".emb", ".json", ".kv", ".npy", ".npz", ".pt", ".tsv", ".w2v")


def convert(
    source: Vectors | StrPath,
    destination: StrPath,
    to: Format | None = None,
    *,
    overwrite: bool = False,
    encoding: str = "utf-8",
) -> Format:
    """Write vectors as a native folder or a word2vec file, and return the format's name.

    Args:
        source: Vectors, or a path that `load` takes.
        destination: Where to write. A file is compressed if it ends in .gz, .bz2, .xz or .zst.
        to: By default word2vec for .vec and .txt, word2vec-binary for .bin, and else hanvec.
        overwrite: Replace vectors at the destination. Nothing else is ever replaced.
        encoding: The encoding of a source file's words. Output is always UTF-8.
    """
    from hanvec.formats import files

    path = Path(destination)
    to = to or _format_of(path)
    if to not in get_args(Format):
        raise OptionError(f"--to must be one of {', '.join(get_args(Format))}, not {to!r}.")
    (folder if to == "hanvec" else files).check_destination(path, overwrite=overwrite)
    vectors = source if isinstance(source, Vectors) else load(source, encoding=encoding)
    if to == "hanvec":
        vectors.save(path, overwrite=overwrite)
    else:
        files.write_vectors(vectors, path, to, overwrite=overwrite)
    return to


def _format_of(path: Path) -> Format:
    suffix = format_suffix(path)
    if suffix in _UNCLEAR:
        raise OptionError(
            f"{path}: {suffix} names no format that hanvec writes. Choose one with --to."
        )
    return _BY_SUFFIX.get(suffix, "word2vec" if path.suffix.lower() in COMPRESSED else "hanvec")
