"""Writing vectors in another format."""

from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from hanvec.errors import OptionError
from hanvec.reporting import Reporter
from hanvec.settings import FILE_SUFFIXES, FileFormat, Opening, StrPath
from hanvec.settings.options import sort_options
from hanvec.storage import folder
from hanvec.storage.atomic import nearest_folder, writing
from hanvec.text.files import COMPRESSED, format_suffix
from hanvec.vectors import Vectors
from hanvec.vectors.native import Precision, precision_name
from hanvec.workflows.load import SLOW_FILE, open_source

Format: TypeAlias = Literal["hanvec", FileFormat]

_UNCLEAR = (".csv", ".emb", ".json", ".kv", ".npy", ".npz", ".pt", ".tar", ".tsv", ".w2v", ".zip")


def convert(
    source: Vectors | StrPath,
    destination: StrPath,
    to: Format | None = None,
    *,
    overwrite: bool = False,
    dtype: Precision | None = None,
    quiet: bool = False,
    **options: Any,
) -> Format:
    """Write vectors as a native folder or a vector file, and return the format's name.

    A file's rows pass through a temporary file beside the destination, and not through memory.

    Args:
        source: Vectors, or a path that `load` takes.
        destination: Where to write. A file is compressed if it ends in .gz, .bz2, .xz or .zst.
        to: By default word2vec for .vec and .txt, word2vec-binary for .bin, glove for .glove,
            and else hanvec. Only hanvec and fasttext keep n-grams.
        overwrite: Replace vectors at the destination. Nothing else is ever replaced.
        dtype: For a native folder, "float16" halves the size.
        quiet: Show no progress for large files.
        **options: As for `load`. `encoding` is the source's: output is always UTF-8.
    """
    from hanvec.formats import writing as files

    (opening,), path = sort_options(options, Opening), Path(destination)
    to, dtype = to or _format_of(path), precision_name(dtype)
    if to != "hanvec":
        _check_file_options(to, dtype, opening)
    (folder if to == "hanvec" else files).check_destination(path, overwrite=overwrite)
    with writing(path):
        contents = open_source(source, opening, quiet=quiet, scratch=nearest_folder(path))
    if to == "hanvec":
        Vectors(contents).save(path, overwrite=overwrite, dtype=dtype)
        return to
    reporter = Reporter(quiet=quiet or contents.matrix.nbytes < SLOW_FILE)
    with reporter.meter("Writing", len(contents.words), "words") as meter:
        choices = {"overwrite": overwrite, "skip_bad_rows": opening.skip_bad_rows}
        files.write_vectors(contents, path, to, meter.update, **choices)
    return to


def _check_file_options(to: str, dtype: Precision | None, opening: Opening) -> None:
    if to not in get_args(Format):
        raise OptionError(f"--to must be one of {', '.join(get_args(Format))}, not {to!r}.")
    if dtype == "float16" or opening.characters or opening.fit_characters:
        raise OptionError(
            f"A {to} file holds neither float16 nor characters. Write a native folder, with "
            "--to hanvec, or leave out --dtype, --characters and --fit-characters."
        )


def _format_of(path: Path) -> Format:
    suffix = format_suffix(path)
    if suffix in _UNCLEAR:
        raise OptionError(
            f"{path}: {suffix} names no format that hanvec writes. Choose one with --to."
        )
    return FILE_SUFFIXES.get(suffix, "word2vec" if path.suffix.lower() in COMPRESSED else "hanvec")
