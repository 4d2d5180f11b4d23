"""The commands that ask a model something."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hanvec.cli import answers
from hanvec.cli.app import AS_IT_IS, Json, Model, Opened, Switch, app, group, open_model
from hanvec.cli.character import show_character
from hanvec.errors import OptionError
from hanvec.reporting import counted
from hanvec.settings import Opening
from hanvec.vectors.texts import Weighting


@dataclass(frozen=True, kw_only=True)
class Search:
    """Where to look for answers.

    Attributes:
        k: How many words to list.
        top: Answer only with the first words of the vocabulary, this many.
        min_count: Answer only with words that occurred at least this often.
        among: Answer only with the words in this file.
        approximate: Use the index that `hanvec index` built.
    """

    k: Annotated[int, Parameter(name="-k")] = 10
    top: int | None = None
    min_count: int | None = None
    among: Path | None = None
    approximate: bool = False

    def options(self, opening: Opening) -> dict[str, Any]:
        """Return the arguments of `most_similar`."""
        options = vars(self) | {"among": self.among and _read_words(self.among, opening)}
        return {"topn": options.pop("k"), **options}


Searched = Annotated[Search, Parameter(name="*", group=group("Answers"), negative=())]
EVERYWHERE = Search()


def _read_words(path: Path, opening: Opening) -> list[str]:
    from hanvec.text.wordlists import read_words

    return read_words((path,), opening.list_encoding)


@app.command(sort_key=2)
def info(model: Model, /, *, json: Json = False, opening: Opened = AS_IT_IS) -> None:
    """Show a model's size, and how it was made."""
    answers.show_info(open_model(model, opening).info(), as_json=json)


@app.command(sort_key=3)
def similar(
    model: Model,
    /,
    *word: str,
    queries: Path | None = None,
    json: Json = False,
    search: Searched = EVERYWHERE,
    opening: Opened = AS_IT_IS,
) -> None:
    """List the words nearest to a word, or to each of several.

    Args:
        word: If it is not in the vocabulary, it is composed from its characters.
        queries: A file of more words to answer for.
    """
    words = [*word, *(_read_words(queries, opening) if queries else ())]
    if not words:
        raise OptionError("similar needs a word after the model, or --queries FILE. See --help.")
    options, vectors = search.options(opening), open_model(model, opening)
    if len(word) == 1 and not queries:
        answers.show_neighbours(
            vectors, words, vectors.most_similar(words, **options), as_json=json
        )
    else:
        found = vectors.most_similar_batch(words, strict=False, **options)
        if not any(found):
            vectors.most_similar(words[0], **options)  # for its error
        answers.show_batch(vectors, words, found, as_json=json)


@app.command(sort_key=4)
def analogy(
    model: Model,
    a: str,
    b: str,
    c: str,
    /,
    *,
    json: Json = False,
    search: Searched = EVERYWHERE,
    opening: Opened = AS_IT_IS,
) -> None:
    """Answer "A is to B as C is to what?".

    Args:
        a: For example 男人.
        b: For example 女人.
        c: For example 父亲.
    """
    options, vectors = search.options(opening), open_model(model, opening)
    answers.show_neighbours(vectors, [a, b, c], vectors.analogy(a, b, c, **options), as_json=json)


@app.command(sort_key=5)
def explain(
    model: Model, a: str, b: str, /, *, json: Json = False, opening: Opened = AS_IT_IS
) -> None:
    """Split the cosine of two words into what it owes to their own rows and their characters'.

    Args:
        a: For example 火车站.
        b: For example 机场.
    """
    answers.show_explanation(open_model(model, opening).explain(a, b), as_json=json)


@app.command(sort_key=5)
def composition(
    model: Model,
    /,
    *word: Annotated[str, Parameter(required=True)],
    json: Json = False,
    opening: Opened = AS_IT_IS,
) -> None:
    """Weigh each word's characters, and say how well they tell its meaning.

    Args:
        word: For example 火车站 or 沙发.
    """
    answers.show_compositions(list(map(open_model(model, opening).composition, word)), as_json=json)


@app.command(sort_key=6)
def prototypes(
    model: Model,
    character: str,
    /,
    *,
    k: Annotated[int, Parameter(name="-k")] = 8,
    json: Json = False,
    opening: Opened = AS_IT_IS,
) -> None:
    """List a character's vectors, each with its nearest words.

    Args:
        character: For example 法.
        k: How many words to list.
    """
    answers.show_prototypes(open_model(model, opening).prototypes(character, k), as_json=json)


@app.command(sort_key=6)
def character(
    model: Model,
    character: str,
    /,
    *,
    k: Annotated[int, Parameter(name="-k")] = 8,
    json: Json = False,
    opening: Opened = AS_IT_IS,
) -> None:
    """Show a character's strokes, components and glyph, and the words nearest to each component.

    Args:
        character: For example 河, or the component 氵.
        k: How many words to list.
    """
    show_character(open_model(model, opening).character(character, k), as_json=json)


@app.command(sort_key=7)
def context(
    model: Model,
    sentence: str,
    /,
    *,
    segmented: Switch = False,
    json: Json = False,
    opening: Opened = AS_IT_IS,
) -> None:
    """Show which of its characters' vectors each word of a sentence chooses.

    Only cwe+l, cwe+lp and cwe+n choose by context.

    Args:
        sentence: Raw text.
        segmented: The sentence is words with spaces between them, so cut it no further.
    """
    tokens = open_model(model, opening).in_context(sentence.split() if segmented else sentence)
    answers.show_tokens(tokens, as_json=json)


@app.command(sort_key=8)
def embed(
    model: Model,
    texts: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    text_field: str | None = None,
    weighting: Weighting = "mean",
    strict: bool = True,
    overwrite: Switch = False,
    opening: Opened = AS_IT_IS,
) -> None:
    """Save a vector for each line or record of a file: a weighted mean of its words' vectors.

    Args:
        texts: Raw text; a CSV, TSV or JSON Lines file; or - for standard input. If the model
            is a folder, --encoding applies to this file.
        text_field: The column or key that holds the text, as for train.
        output: The .npy file to save the rows in.
        weighting: Give all words the same weight, or common ones less.
        strict: A line with no known word is an error. Otherwise it gets zeros.
        overwrite: Replace that file.
    """
    from hanvec.workflows.embed import embed_file

    rows = embed_file(
        model,
        opening,
        texts,
        output,
        weighting,
        field=text_field,
        strict=strict,
        overwrite=overwrite,
    )
    print(f"Saved {counted(rows, 'row')} in {output}", file=sys.stderr)
