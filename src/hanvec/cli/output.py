"""What the commands print. Results go to standard output, and notes to standard error."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hanvec.vectors import Vectors

if TYPE_CHECKING:
    from rich.text import Text

    from hanvec.workflows.evaluate import Result

WORDS_SHOWN = 10
# A word from someone's file must not be able to steer the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}


def usage_error(message: str) -> "Text":
    """Word the parser's complaint like every other error."""
    from rich.text import Text

    message = message.replace("Unused Tokens", "Too many arguments")
    return Text(f"Error: {message} See --help.")


def _plain(text: object) -> str:
    return str(text).translate(_CONTROLS)


def _print_json(data: Any) -> None:
    # Escaped unless the stream is UTF-8, so that it is valid JSON under any code page.
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    print(json.dumps(data, ensure_ascii=not is_utf8, indent=2))


def show_info(facts: dict[str, Any], *, as_json: bool) -> None:
    """Print a model's description."""
    if as_json:
        return _print_json(facts)
    for name, value in facts.items():
        if isinstance(value, dict):
            print(_plain(name))
            for inner, each in value.items():
                print(f"  {_plain(inner):<18}{_readable(each)}")
        else:
            print(f"{_plain(name):<20}{_readable(value)}")
    return None


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(
            map(_readable, value if len(value) <= 10 else [*value[:5], "...", *value[-4:]])
        )
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else _plain(value)


def _composition_note(word: str, units: list[str]) -> str:
    return _plain(
        f"{word} is not in the vocabulary: composed from its characters ({' '.join(units)})."
    )


def show_neighbours(
    vectors: Vectors, query: list[str], neighbours: list[tuple[str, float]], *, as_json: bool
) -> None:
    """Print the answer to a query, and say which of its words were composed."""
    composed = {word: units for word in query if (units := vectors.composed_from(word))}
    for word, units in composed.items():
        print(_composition_note(word, units), file=sys.stderr)
    if as_json:
        results = [{"word": word, "cosine": cosine} for word, cosine in neighbours]
        _print_json({"query": query, "composed": list(composed), "results": results})
    else:
        for word, cosine in neighbours:
            print(f"{cosine:.4f}\t{_plain(word)}")


def show_results(results: list["Result"], *, as_json: bool) -> None:
    """Print benchmark scores, times 100 as papers give them."""
    from hanvec.evaluation.similarity import SimilarityResult

    if as_json:
        return _print_json([asdict(result) for result in results])
    for result in results:
        print(_plain(result.benchmark))
        if isinstance(result, SimilarityResult):
            print(f"  {_percent(result.spearman)}  Spearman on all {result.pairs:,} pairs")
            print(f"  {_percent(result.spearman_covered)}  on the {result.covered:,} covered pairs")
            _show_words("composed", result.composed)
        else:
            covered = f"{result.covered:,} covered questions of {result.questions:,}"
            print(f"  {_percent(result.accuracy)}  accuracy on the {covered}")
            for section, accuracy in result.sections.items():
                print(f"  {_percent(accuracy)}  in {_plain(section)}")
        _show_words("missing", result.missing)
    return None


def _percent(share: float | None) -> str:
    return "  n/a" if share is None else f"{100 * share:5.1f}"


def _show_words(label: str, words: list[str]) -> None:
    if words:
        more = " ..." if len(words) > WORDS_SHOWN else ""
        print(f"  {len(words):5}  {label}: {_plain(' '.join(words[:WORDS_SHOWN]))}{more}")


def show_demo(vectors: Vectors) -> None:
    """Print some neighbours, an analogy and an unseen word."""

    def show(title: str, answers: list[tuple[str, float]]) -> None:
        print(f"  {title}: " + "  ".join(f"{word} {cosine:.2f}" for word, cosine in answers))

    print("\nNeighbours")
    for word in ("足球", "银行", "法国"):
        show(word, vectors.most_similar(word, topn=5))
    print("\nAn analogy")
    show("中国 is to 北京 as 日本 is to", vectors.analogy("中国", "北京", "日本", 3))
    print("\nAn unseen word")
    word = "网购"
    print(f"  {_composition_note(word, vectors.composed_from(word))}")
    show(word, vectors.most_similar(word, topn=5))
