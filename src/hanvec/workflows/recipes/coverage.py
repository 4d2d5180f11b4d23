"""Telling the user which of a corpus's characters a table or the fonts lack."""

import math
from collections import Counter
from collections.abc import Container

from hanvec.characters.tables import Tables
from hanvec.corpus import Vocabulary
from hanvec.reporting import Reporter, counted
from hanvec.text.han import is_han

SHOWN = 10


class Coverage:
    """The characters of a vocabulary's Han words."""

    def __init__(self, vocabulary: Vocabulary, reporter: Reporter) -> None:
        self.uses, self._reporter = Counter[str](), reporter
        for word, count in zip(vocabulary.words, vocabulary.counts.tolist(), strict=True):
            for character in word if is_han(word) else "":
                self.uses[character] += count

    def report(self, what: str, known: Container[str], option: str, more: str = "") -> None:
        """Say how many are known, and name the commonest that are not."""
        uses = self.uses
        lacking = [character for character, _ in uses.most_common() if character not in known]
        found = f"{len(uses) - len(lacking):,} of {counted(len(uses), 'character')}"
        message = f"{what} are known for {found}"
        if lacking:
            share = 1 - sum(uses[character] for character in lacking) / uses.total()
            share = math.floor(share * 1e5) / 1e5  # or it could show as 100%
            message += (
                f", or {share:.3%} of their uses. Add {' '.join(lacking[:SHOWN])} with {option}"
            )
        self._reporter.say(f"{message}. {more}".rstrip())

    def report_strokes(self, tables: Tables) -> None:
        """Report the table of strokes."""
        built = len((self.uses.keys() & tables.strokes) - tables.listed_strokes.keys())
        more = f"The strokes of {counted(built, 'character')} are built from components."
        self.report("Strokes", tables.strokes, "--strokes", more if built else "")
