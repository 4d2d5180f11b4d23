"""The commands that make and use encoders."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import hanvec
from hanvec.cli.app import (
    Cut,
    EncoderName,
    Json,
    Layers,
    Output,
    Quiet,
    Read,
    Run,
    Switch,
    app,
    check_apart,
    group,
)
from hanvec.cli.output import plain, print_json
from hanvec.errors import OptionError
from hanvec.settings import Cutting, Reading, Running
from hanvec.settings.encoders import Clustering, Distilling, Pretraining
from hanvec.storage.companions import TRANSFORMER_FILES
from hanvec.storage.folder import check_destination

if TYPE_CHECKING:
    from hanvec.workflows.senses import Example

CHARACTERS_SHOWN = 18  # on each side of a word


@app.command(sort_key=20)
def pretrain(
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Output,
    overwrite: Switch = False,
    json: Json = False,
    quiet: Quiet = False,
    training: Annotated[Pretraining, Parameter(name="*", group=group("Training"))] = Pretraining(),
    running: Run = Running(),
    cutting: Cut = Cutting(),
    reading: Read = Reading(),
) -> None:
    """Train a small ELMo, GPT or BERT on your text, and print its perplexity on a held-out part.

    Args:
        corpus: Files or folders, as for train.
        output: The folder to save the encoder in.
        overwrite: Replace a model in that folder. Nothing else is ever replaced.
    """
    files = () if training.model == "elmo" else TRANSFORMER_FILES
    check_destination(output, files, overwrite=overwrite)
    options = asdict(training) | asdict(running) | asdict(cutting) | asdict(reading)
    encoder = hanvec.pretrain(corpus, quiet=quiet, **options)
    encoder.save(output, overwrite=overwrite)
    held_out = encoder.history["held_out"]
    if json:
        print_json(encoder.history)
    else:
        print(
            f"{held_out['perplexity']:8.1f}  {held_out['measure']} on held-out {held_out['unit']}"
        )
        print(f"{held_out['unigram_perplexity']:8.1f}  a unigram model's, on the same")
        print(f"{held_out['unknown_share']:8.2%}  of the {held_out['unit']} are unknown to both")
    if not quiet:
        print(f"Saved the encoder in the folder {output}", file=sys.stderr)


@app.command(sort_key=21)
def senses(
    encoder: EncoderName,
    word: str,
    /,
    *corpus: Annotated[Path, Parameter(required=True)],
    examples: Annotated[int, Parameter(alias="-k")] = 5,
    layers: Layers = (),
    json: Json = False,
    quiet: Quiet = False,
    clustering: Annotated[Clustering, Parameter(name="*", group=group("Senses"))] = Clustering(),
    running: Run = Running(),
    reading: Read = Reading(),
) -> None:
    """Cluster a word's occurrences into senses, and show examples of each.

    Args:
        word: As it is written in the corpus.
        corpus: Files or folders, as for train.
        examples: The number to show for each sense.
        layers: The layers to average. By default a transformer's last, and all of ELMo's.
    """
    if examples < 0:
        raise OptionError(f"--examples must be 0 or more, not {examples}.")
    options = asdict(clustering) | asdict(running) | asdict(reading)
    found = hanvec.senses(encoder, word, corpus, layers=layers or None, quiet=quiet, **options)
    if json:
        shown = ([it._asdict() for it in sense.examples[:examples]] for sense in found)
        pairs = zip(found, shown, strict=True)
        return print_json([{"share": it.share, "cues": it.cues, "examples": e} for it, e in pairs])
    for number, sense in enumerate(found, 1):
        cues = f", near {' '.join(sense.cues)}" * bool(sense.cues)
        print(plain(f"Sense {number}: {sense.share:.0%}{cues}"))
        for example in sense.examples[:examples]:
            print(f"  {_marked(example)}")
    return None


def _marked(example: "Example") -> str:
    text, start, stop = example
    reach = CHARACTERS_SHOWN * (3 if text.isascii() else 1)
    before, after = text[max(start - reach, 0) : start], text[stop : stop + reach]
    return plain(f"{before}【{text[start:stop]}】{after}")


@app.command(sort_key=22)
def distill(
    encoder: EncoderName,
    /,
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Output,
    layers: Layers = (),
    overwrite: Switch = False,
    quiet: Quiet = False,
    distilling: Annotated[Distilling, Parameter(name="*", group=group("Contexts"))] = Distilling(),
    running: Run = Running(),
    cutting: Cut = Cutting(),
    reading: Read = Reading(),
) -> None:
    """Average each word's vectors in its contexts, into an ordinary model.

    Args:
        corpus: Files or folders, as for train. They give the vocabulary and the contexts.
        output: The folder to save the model in.
        layers: The layers to average. By default, the one a quarter of the way up.
        overwrite: Replace a model in that folder. Nothing else is ever replaced.
    """
    check_apart(output, [encoder])
    check_destination(output, overwrite=overwrite)
    options = asdict(distilling) | asdict(running) | asdict(cutting) | asdict(reading)
    vectors = hanvec.distill(encoder, corpus, layers=layers or None, quiet=quiet, **options)
    vectors.save(output, overwrite=overwrite)
    if not quiet:
        print(f"Saved the model in the folder {output}", file=sys.stderr)
