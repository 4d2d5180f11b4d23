"""The page's questions, answered in plain data."""

from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hanvec.characters.tables import is_component
from hanvec.errors import OptionError, UnknownWordError
from hanvec.explorer.projection import project
from hanvec.settings import StrPath
from hanvec.text.han import is_han
from hanvec.vectors import Vectors
from hanvec.vectors.composition import character_of
from hanvec.vectors.parts import Part, unit_shares

Data: TypeAlias = dict[str, Any]

LONGEST_WORD = 1000  # characters
MOST_CARDS = 12  # each character costs a pass over the matrix
MOST_WRITTEN = 6
NEAREST_IN_CARD = 6
EXAMPLES = ["智能", "火车站", "音乐", "北京", "高兴", "熊猫"]
ANALOGIES = [["男人", "女人", "父亲"], ["中国", "北京", "法国"]]


def model(vectors: Vectors, path: StrPath | None) -> Data:
    """Describe the model, and suggest where to start."""
    facts = vectors.info()
    first = vectors.contents.words.to_list(slice(200))
    examples = [it for it in EXAMPLES if it in vectors]
    examples += sorted(first, key=lambda it: not (is_han(it) and len(it) > 1))
    # A file's name need not be UTF-8, which JSON must be.
    name = Path(path).absolute().name.encode(errors="replace").decode() if path else ""
    return {key: facts[key] for key in ("model", "words", "dim")} | {
        "name": name,
        "examples": list(dict.fromkeys(examples))[: len(EXAMPLES)],
        "analogies": [terms for terms in ANALOGIES if all(it in vectors for it in terms)],
    }


def word(vectors: Vectors, typed: str, *, count: int) -> Data:
    """List and map a word's neighbours. A vector of zeros has none."""
    term = _term(vectors, typed)
    return _mapped(vectors, [term], vectors.most_similar_batch([term], count)[0])


def analogy(vectors: Vectors, typed: list[str], count: int) -> Data:
    """List and map the answers to "a is to b as c is to what?"."""
    a, b, c = terms = [_term(vectors, it) for it in typed]
    return _mapped(vectors, terms, vectors.analogy(a, b, c, count))


def _term(vectors: Vectors, typed: str) -> str:
    """Return a word as the vocabulary spells it. Stray spaces go, unless they are in the word."""
    if not 0 < len(typed) <= LONGEST_WORD:
        raise OptionError(f"Type a word, of at most {LONGEST_WORD:,} characters.")
    for spelling in (typed, typed.strip()):
        if (index := vectors.index(spelling)) is not None:
            return vectors.contents.words[index]
    return typed.strip() or typed


def _mapped(vectors: Vectors, terms: list[str], neighbours: list[tuple[str, float]]) -> Data:
    found = [{"word": it, "composed_from": vectors.composed_from(it)} for it in terms]
    entries: list[Data] = [*found, *({"word": it, "cosine": cos} for it, cos in neighbours)]
    rows = np.array([vectors[entry["word"]] for entry in entries])
    points, kept = project(rows, is_analogy=len(terms) > 1)
    for entry, (x, y) in zip(entries, points, strict=True):
        index, counts = vectors.index(entry["word"]), vectors.counts
        count = None if index is None or counts is None else int(counts[index])
        entry.update(x=x, y=y, count=count, rank=None if index is None else index + 1)
    return {"terms": entries[: len(terms)], "neighbours": entries[len(terms) :], "kept": kept}


def parts(vectors: Vectors, typed: str) -> Data:
    """Split a word into its weighted rows, and describe each character or n-gram."""
    term = _term(vectors, typed)
    rows = vectors.parts(term)
    units = unit_shares(rows)
    kind, cards, total = None, [], 0
    if "ngrams" in vectors.info():
        kind, cards, total = "ngrams", _ngram_cards(vectors, units), len(units)
    elif vectors.contents.has_units:
        # From the folded word, since 臺 may have been trained as 台.
        spelled = term if term in vectors else vectors.contents.tokenizer.fold(term)
        characters = list(dict.fromkeys([*filter(is_han, spelled), *map(character_of, units)]))
        cards = [_character_card(vectors, it, units) for it in characters[:MOST_CARDS]]
        kind, total = "characters", len(characters)
    return {
        "kind": kind,
        "rows": [{"key": it.key, "kind": it.kind, "weight": it.weight} for it in rows],
        "cards": cards,
        "left_out": total - len(cards),
    }


def writing(vectors: Vectors, typed: str) -> Data:
    """Describe how a word's characters are written. The word needs no vector."""
    characters = list(dict.fromkeys(filter(is_component, _term(vectors, typed))))
    found = [vectors.character(it, NEAREST_IN_CARD) for it in characters[:MOST_WRITTEN]]
    cards = [
        vars(it) | {"nearest": [[part, list(dict(near))] for part, near in it.nearest.items()]}
        for it in found
    ]
    return {"cards": cards, "left_out": len(characters) - len(cards)}


def _character_card(vectors: Vectors, character: str, units: dict[Part, float]) -> Data:
    own = [it for it in units if character_of(it) == character]
    prototypes = []
    with suppress(UnknownWordError):  # no word was trained with it
        prototypes = [
            {
                "key": it.key,
                "share": it.share,
                "dead": it.dead,
                "used": any(unit.key == it.key for unit in own),
                "nearest": [near for near, _ in it.nearest],
                "words": it.words,
            }
            for it in vectors.prototypes(character, NEAREST_IN_CARD)
        ]
    weight, share = sum(it.weight for it in own), sum(units[it] for it in own)
    return {"text": character, "weight": weight, "share": share, "prototypes": prototypes}


def _ngram_cards(vectors: Vectors, units: dict[Part, float]) -> list[Data]:
    first = list(units)[:MOST_CARDS]
    nearest = vectors.most_similar_batch([it.vector for it in first], NEAREST_IN_CARD)
    return [
        {"text": it.key, "weight": it.weight, "share": units[it], "nearest": list(dict(near))}
        for it, near in zip(first, nearest, strict=True)
    ]
