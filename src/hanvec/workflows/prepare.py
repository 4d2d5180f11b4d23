"""A corpus that is read and segmented once, for many runs."""

import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.corpus.coding import CodedText, code_text
from hanvec.corpus.lexicon import TOKEN, Lexicon
from hanvec.corpus.scratch import scratch_file
from hanvec.reporting import Reporter
from hanvec.settings import PREPARED, Counting, Cutting, Reading, StrPath, Words
from hanvec.settings.options import sort_options
from hanvec.storage.folder import claimed, model_in, read_folder, unpacking, write_folder
from hanvec.storage.tensors import Arrays
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlists import read_rules

_CARD = """\
# A prepared corpus

Give this folder to `hanvec train` in place of the text. It holds the whole of that text, so share
it only where you would share the text."""


def prepare(
    corpus: Source, output: StrPath, *, overwrite: bool = False, quiet: bool = False, **options: Any
) -> None:
    """Segment a corpus and store it as numbers, in a folder that `train` takes as its corpus.

    Args:
        corpus: As for `train`, but not prepared.
        output: A new or empty folder.
        overwrite: Replace a prepared corpus there. Nothing else is ever replaced.
        quiet: Write no progress or messages to standard error.
        **options: The fields of `Cutting`, `Reading` and `Counting`, in `hanvec.settings`.
    """
    cutting, reading, counting = sort_options(options, Cutting, Reading, Counting)
    reader, folder = CorpusReader(corpus, reading), Path(output)
    tokenizer = read_rules(Words(**asdict(cutting)), reading).tokenizer
    with (
        claimed(folder, PREPARED, overwrite=overwrite),
        scratch_file() as file,
        code_text(reader, tokenizer, counting, file, Reporter(quiet=quiet)) as text,
    ):
        facts = {"model": PREPARED, "kinds": text.kinds, "text": tokenizer.to_json()}
        arrays: Arrays = {"numbers": text.numbers, "edges": text.edges}
        arrays["token_edges"] = text.lexicon.edges
        arrays["tokens"] = text.lexicon.tokens.view(np.int64)
        arrays["spellings"] = text.lexicon.spellings
        write_folder(folder, facts, arrays, {}, _CARD, overwrite=overwrite)


def open_prepared(corpus: Source) -> tuple[CodedText, Tokenizer] | None:
    """Return a prepared corpus and how it was cut, or None for any other corpus."""
    if isinstance(corpus, list | tuple) and len(corpus) == 1:
        corpus = corpus[0]
    if not isinstance(corpus, str | os.PathLike) or model_in(folder := Path(corpus)) != PREPARED:
        return None
    facts, _, arrays, _ = read_folder(folder)
    with unpacking(folder):
        lexicon = Lexicon(arrays["tokens"].view(TOKEN), arrays["spellings"], arrays["token_edges"])
        parts = Counter(facts["kinds"]), arrays["numbers"], arrays["edges"], lexicon
        return CodedText(str(folder), *parts), Tokenizer.from_json(facts["text"])
