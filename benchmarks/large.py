"""Time whole processes, and watch their memory, on a trained model and on a much larger one."""

import argparse
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from common import HANVEC, measure, record

import hanvec
from hanvec.formats.word2vec_binary import encode
from hanvec.text.han import is_han


def enlarge(vectors: hanvec.Vectors, count: int, path: Path) -> None:
    """Write the model's words, then unseen ones: pairs of its short words, composed."""
    short = [word for word in vectors.words if is_han(word) and len(word) <= 2]
    words, random = dict.fromkeys(vectors.words), np.random.default_rng(0)
    while len(words) < count:
        words |= {
            short[a] + short[b]: None for a, b in random.integers(len(short), size=(count, 2))
        }
    listed = islice(words, count)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (count, vectors.dim))
        while block := list(islice(listed, 10_000)):
            file.write(encode(block, np.array([vectors[word] for word in block])))


def cases(folder: Path, word: str) -> dict[str, list[object]]:
    """List the commands. Some need what earlier ones wrote."""
    binary, text, model, queries = (folder / it for it in ("a.bin", "a.vec", "a", "queries.txt"))

    def python(code: str, path: Path) -> list[object]:
        return [
            sys.executable,
            "-c",
            f"import hanvec, sys; v = hanvec.load(sys.argv[1]); {code}",
            path,
        ]

    convert = [*HANVEC, "convert", "-q", "--overwrite"]
    return {
        "convert binary to a folder": [*convert, binary, model],
        "convert a folder to text": [*convert, model, text],
        "convert text to a folder": [*convert, text, model],
        "convert with --fit-characters": [*convert, model, folder / "fitted", "--fit-characters"],
        "load binary": python("", binary),
        "load text": python("", text),
        "open the folder and look a word up": python(f"v[{word!r}]", model),
        "similar": [*HANVEC, "similar", model, word],
        "similar, 1,000 words": [*HANVEC, "similar", model, "--queries", queries],
        "index": [*HANVEC, "index", model],
        "similar --approximate": [*HANVEC, "similar", model, word, "--approximate"],
    }


def main() -> None:
    """Run each case at both sizes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a cwe model")
    parser.add_argument("--words", type=int, default=2_000_000)
    arguments = parser.parse_args()
    vectors = hanvec.load(arguments.model)
    queries = [word for word in vectors.words if is_han(word)][::50][:1000]
    for count in (len(vectors), arguments.words):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            enlarge(vectors, count, folder / "a.bin")
            (folder / "queries.txt").write_text("\n".join(queries), encoding="utf-8")
            for case, command in cases(folder, queries[-1]).items():
                record("large", {"case": case, "words": count} | measure(command)._asdict())


if __name__ == "__main__":
    main()
