"""What the queries print. Results go to standard output, and notes to standard error."""

import sys
from dataclasses import asdict
from typing import Any

import numpy as np

from hanvec.cli.output import aligned, as_results, first_words, in_line, plain, print_json
from hanvec.reporting import counted
from hanvec.vectors.composition import Composition
from hanvec.vectors.parts import Explanation, Part
from hanvec.vectors.prototypes import Prototype, Token
from hanvec.vectors.vectors import Neighbours, Vectors

MOST_PARTS = 8  # in a table; cw2vec has hundreds


def show_info(facts: dict[str, Any], *, as_json: bool) -> None:
    """Print a model's description."""
    if as_json:
        return print_json(facts)
    return _show_facts(facts, "")


def _show_facts(facts: dict[str, Any], indent: str) -> None:
    for name, value in facts.items():
        sections = value if isinstance(value, list) and value else [value]
        if all(isinstance(it, dict) for it in sections):
            for section in sections:
                print(indent + plain(name))
                _show_facts(section, indent + "  ")
        else:
            print(f"{indent + plain(name):<24}{_readable(value)}")


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(
            map(_readable, value if len(value) <= 10 else [*value[:5], "...", *value[-4:]])
        )
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else plain(value)


def _composition_note(vectors: Vectors, word: str) -> str:
    units = vectors.composed_from(word)
    source = f"its characters ({' '.join(units)})"
    if vectors.contents.rule.ngrams:
        source = counted(len(units), "n-gram")
    return plain(f"{word} is not in the vocabulary: composed from {source}.")


def _as_answer(query: list[str], composed: list[str], neighbours: Neighbours) -> dict[str, Any]:
    return {"query": query, "composed": composed, "results": as_results(neighbours)}


def _note_composed(vectors: Vectors, query: list[str]) -> list[str]:
    composed = [word for word in dict.fromkeys(query) if word not in vectors]
    for word in composed:
        print(_composition_note(vectors, word), file=sys.stderr)
    return composed


def show_neighbours(
    vectors: Vectors, query: list[str], neighbours: Neighbours, *, as_json: bool
) -> None:
    """Print the answer to a query, and say which of its words were composed."""
    composed = _note_composed(vectors, query)
    if as_json:
        print_json(_as_answer(query, composed, neighbours))
    else:
        for word, cosine in neighbours:
            print(f"{cosine:.4f}\t{plain(word)}")


def show_batch(
    vectors: Vectors, words: list[str], answers: list[Neighbours], *, as_json: bool
) -> None:
    """Print each word's neighbours, and say which words were composed or have no answer."""
    pairs = list(zip(words, answers, strict=True))
    composed = [word for word, answer in pairs if answer and word not in vectors]
    unanswered = [word for word, answer in pairs if not answer]
    for label, listed in (("Composed", composed), ("Nothing is known of", unanswered)):
        if listed:
            print(f"{label} {counted(len(listed), 'word')}: {first_words(listed)}", file=sys.stderr)
    if as_json:
        made = set(composed)
        print_json([_as_answer([word], [word] * (word in made), answer) for word, answer in pairs])
    else:
        for query, answer in pairs:
            for word, cosine in answer:
                print(f"{plain(query)}\t{cosine:.4f}\t{plain(word)}")


def show_explanation(explanation: Explanation, *, as_json: bool) -> None:
    """Print what each pair of parts adds to a cosine, with the sums of the rows and columns."""
    first, second, terms = explanation.first, explanation.second, explanation.terms
    if as_json:
        a, b = (
            [{"key": it.key, "kind": it.kind, "weight": it.weight} for it in parts]
            for parts in (first, second)
        )
        return print_json(
            {"cosine": explanation.cosine, "first": a, "second": b, "terms": terms.tolist()}
        )
    rows, terms = _largest(first, terms)
    columns, transposed = _largest(second, terms.T)
    rows, columns, terms = [*rows, "sum"], [*columns, "sum"], transposed.T
    with_sums = np.column_stack([terms, terms.sum(axis=1)])
    with_sums = np.vstack([with_sums, with_sums.sum(axis=0)])
    cells = [
        [name, *(f"{it:.4f}" for it in row)] for name, row in zip(rows, with_sums, strict=True)
    ]
    return print(aligned([["", *columns], *cells], right=[False] + [True] * len(columns)))


def _largest(parts: list[Part], terms: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Name the parts' rows of terms. Of many, keep the largest and add up the others."""
    names = [plain(it.key if it.kind == "unit" else f"{it.key} ({it.kind})") for it in parts]
    if len(parts) <= MOST_PARTS:
        return names, terms
    kept, others = np.split(np.argsort(-abs(terms.sum(axis=1))), [MOST_PARTS - 1])
    names = [*(names[row] for row in kept), f"{len(others):,} others"]
    return names, np.vstack([terms[kept], terms[others].sum(axis=0)])


def show_compositions(compositions: list[Composition], *, as_json: bool) -> None:
    """Print each word's compositionality, and its characters' weights and affinities."""
    if as_json:
        return print_json(list(map(asdict, compositions)))
    rows = [["word", "compositionality", "own weight", "characters: weight (affinity)"]]
    for it in compositions:
        roles = (f"{c.character} {c.weight:z.2f} ({c.affinity:z.2f})" for c in it.characters)
        score = "unseen" if it.compositionality is None else f"{it.compositionality:z.2f}"
        rows += [[it.word, score, f"{it.own_weight:z.2f}", "  ".join(roles)]]
    return print(aligned(rows, right=[False, True, True, False]))


def show_prototypes(prototypes: list[Prototype], *, as_json: bool) -> None:
    """Print each prototype of a character, with the words that are near it or use it."""
    if as_json:
        described = [vars(it) | {"nearest": as_results(it.nearest)} for it in prototypes]
        return print_json([{k: v for k, v in it.items() if k != "vector"} for it in described])
    for each in prototypes:
        print(plain(f"{each.key}  {each.share:.1%} of uses{', dead' if each.dead else ''}"))
        print(plain("  nearest: " + in_line(each.nearest)))
        if each.words:
            print(plain("  used in: " + "  ".join(each.words)))
    return None


def show_tokens(tokens: list[Token], *, as_json: bool) -> None:
    """Print the prototypes of each word of a sentence."""
    if as_json:
        return print_json([{"word": it.word, "prototypes": it.prototypes} for it in tokens])
    for token in tokens:
        chosen = " ".join(token.prototypes) or ("(unknown)" if token.vector is None else "(whole)")
        print(f"{plain(token.word)}\t{plain(chosen)}")
    return None


def show_demo(vectors: Vectors) -> None:
    """Print some neighbours, an analogy and an unseen word."""

    def show(title: str, answers: Neighbours) -> None:
        print(f"  {title}: {in_line(answers)}")

    print("\nNeighbours")
    for word in ("足球", "银行", "法国"):
        show(word, vectors.most_similar(word, topn=5))
    print("\nAn analogy")
    show("中国 is to 北京 as 日本 is to", vectors.analogy("中国", "北京", "日本", 3))
    print("\nAn unseen word")
    word = "网购"
    print(f"  {_composition_note(vectors, word)}")
    show(word, vectors.most_similar(word, topn=5))
