"""Files that a network keeps beside its arrays, such as the transformers library's."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

from hanvec.errors import OutputError
from hanvec.storage.atomic import flush

TRANSFORMER_FILES = (
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
)
_BLOCK = 2**22


def stage(folder: Path, write: Callable[[Path], None]) -> dict[str, int]:
    """Have the files written to the disk, and return their checksums by name."""
    folder.mkdir()
    write(folder)
    paths = sorted(filter(Path.is_file, folder.rglob("[!.]*")))
    for path in paths:
        path.chmod(folder.stat().st_mode & 0o666)  # safetensors lets only the owner read
        flush(path)
    return {path.relative_to(folder).as_posix(): _checksum(path) for path in paths}


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse to replace files that are the user's."""
    if taken := next((it for it in names if (folder / it).exists()), None):
        raise OutputError(
            f"{folder / taken} is no part of the model there, so it is never replaced. Move it, or "
            "choose another folder."
        )


@contextmanager
def moved(source: Path, folder: Path, names: Iterable[str], manifest: Path) -> Iterator[None]:
    """Put staged files in their places, and undo that if the staged manifest does not follow."""
    done = []
    try:
        for number, name in enumerate(names):
            done.append((name, old := source / f".old-{number}"))
            (folder / name).parent.mkdir(exist_ok=True, parents=True)
            with suppress(FileNotFoundError):
                (folder / name).replace(old)
            (source / name).replace(folder / name)
        yield
    finally:
        for name, old in done if manifest.exists() else ():
            if old.exists():
                old.replace(folder / name)
            elif not (source / name).exists():
                _delete(folder / name)


def _delete(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a mapped file
        path.unlink()
        path.parent.rmdir()  # if it is now empty


def remove(folder: Path, files: dict[str, int]) -> None:
    """Delete a former model's files, unless they were changed."""
    for name, checksum in files.items():
        if _is_intact(folder, name, checksum):
            _delete(folder / name)


def first_changed(folder: Path, files: dict[str, int]) -> str | None:
    """Name a file that is not as it was saved."""
    return next((name for name, it in files.items() if not _is_intact(folder, name, it)), None)


def _is_intact(folder: Path, name: str, checksum: int) -> bool:
    # The manifest may be a stranger's, so no name in it may lead out of the folder.
    path = folder / name
    is_inside = path.parent.resolve().is_relative_to(folder.resolve())
    return is_inside and path.is_file() and _checksum(path) == checksum


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            total = crc32(block, total)
    return total
