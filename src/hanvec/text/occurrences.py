"""Finding the sentences of a corpus that hold a word."""

from collections.abc import Callable, Iterable, Iterator

from hanvec.text.kinds import split_tag
from hanvec.text.sentences import Sentence
from hanvec.text.sources import Passage


def occurrences(
    passages: Iterable[Passage], word: str, split: Callable[[str], Sentence], around: int
) -> Iterator[tuple[Sentence, int]]:
    """Yield each occurrence with up to `around` words on each side, and its number among them."""
    for content, kind in passages:
        if isinstance(content, str):
            lines = (line for line in content.split("\n") if word in line)
            if kind == "raw":
                yield from (it for line in lines for it in _in_raw(line, word, split, around))
                continue
            content = list(map(str.split, lines))
        for tokens in content:
            words = [split_tag(it)[0] for it in tokens] if kind == "tagged" else tokens
            for place in (place for place, it in enumerate(words) if it == word):
                start = max(place - around, 0)
                yield Sentence.join(words[start : place + around + 1]), place - start


def _in_raw(
    line: str, word: str, split: Callable[[str], Sentence], around: int
) -> Iterator[tuple[Sentence, int]]:
    sentence = split(line)
    for place, it in enumerate(sentence.words):
        if it == word:
            spans = sentence.spans[(first := max(place - around, 0)) : place + around + 1]
            start, stop = spans[0][0], spans[-1][1]
            moved = [(a - start, b - start) for a, b in spans]
            yield Sentence(line[start:stop], moved), place - first
