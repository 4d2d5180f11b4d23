"""Time each job but training as a whole process: the command, the Python call and any peer."""

import argparse
import json
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from common import HANVEC, head, measure, record

import hanvec
from hanvec.datasets import BENCHMARKS, fetch

KEYED = "from gensim.models import KeyedVectors as K; "
OPENED = KEYED + "v = K.load({kv}, mmap='r'); "
JIEBA = "import jieba; jieba.setLogLevel('ERROR'); "


class Job(NamedTuple):
    """In braces are the names of `make_inputs`. `v` is the model, opened."""

    command: str
    call: str
    peer: str = ""


JOBS = {
    "info": Job("info {model}", "v.info()"),
    "similar": Job(
        "similar {model} 中国", "v.most_similar('中国')", OPENED + "v.most_similar('中国')"
    ),
    "similar-1000": Job(
        "similar {model} --queries {words}",
        "v.most_similar_batch(open({words}).read().split())",
        OPENED + "[v.most_similar(it) for it in open({words}).read().split()]",
    ),
    "analogy": Job(
        "analogy {model} 中国 北京 美国",
        "v.analogy('中国', '北京', '美国')",
        OPENED + "v.most_similar(['北京', '美国'], ['中国'])",
    ),
    "explain": Job("explain {model} 发展 建设", "v.explain('发展', '建设')"),
    "composition": Job("composition {model} 发展", "v.composition('发展')"),
    "character": Job("character {model} 河", "v.character('河')"),
    "prototypes": Job("prototypes {model} 法", "v.prototypes('法')"),
    "context": Job("context {model} 这个方法不合法", "v.in_context('这个方法不合法')"),
    "embed": Job(
        "embed {model} {raw} -o {out}.npy --no-strict",
        "v.embed(open({raw}).read().splitlines(), strict=False)",
        JIEBA + OPENED + "[v.get_mean_vector(jieba.lcut(it)) for it in open({raw})]",
    ),
    "evaluate": Job(
        "evaluate {model} cwe-analogy",
        "hanvec.evaluate(v, 'cwe-analogy')",
        OPENED + "v.evaluate_word_analogies({analogies})",
    ),
    "compare": Job("compare {model} {bin}", "hanvec.compare([v, {bin}])"),
    "export": Job(
        "convert {model} {out}.vec",
        "hanvec.convert(v, {out} + '.vec')",
        OPENED + "v.save_word2vec_format({out})",
    ),
    "import": Job(
        "convert {vec} {out}",
        "hanvec.convert({vec}, {out})",
        KEYED + "K.load_word2vec_format({vec}).save({out})",
    ),
    "fit-characters": Job(
        "convert {bin} {out} --fit-characters",
        "hanvec.convert({bin}, {out}, fit_characters=True)",
    ),
    "index": Job("index {model}", "v.build_index()"),
    "prepare": Job(
        "prepare {raw} -o {out}",
        "hanvec.prepare({raw}, {out})",
        JIEBA + "open({out}, 'w').writelines(' '.join(jieba.cut(it)) for it in open({raw}))",
    ),
    "from": Job(
        "train {raw} --from {model} -o {out}", "hanvec.train({raw}, {out}, start_from={model})"
    ),
    "pretrain": Job(
        "pretrain {passages} --epochs 1 -o {out}",
        "hanvec.pretrain({passages}, epochs=1).save({out})",
    ),
    "senses": Job("senses {encoder} 中国 {raw}", "hanvec.senses({encoder}, '中国', {raw})"),
    "distill": Job(
        "distill {encoder} {passages} -o {out}", "hanvec.distill({encoder}, {passages}).save({out})"
    ),
    "classify": Job(
        "classify {labelled} {model} --method probe fine-tuned --epochs 1",
        "hanvec.classify({labelled}, v, methods=['probe', 'fine-tuned'], epochs=1)",
    ),
    "predict": Job(
        "predict {classifier} {raw}",
        "hanvec.load_classifier({classifier}).predict(open({raw}).read().splitlines())",
    ),
    "word-in-context": Job("word-in-context {pairs} {model}", "hanvec.word_in_context({pairs}, v)"),
    "translate": Job(
        "translate {parallel} {model} --epochs 1", "hanvec.translate({parallel}, v, epochs=1)"
    ),
}


def make_inputs(arguments: argparse.Namespace, size: str, folder: Path) -> dict[str, Path]:
    """Write the files of one size. The small ones have a thirtieth of the large ones' text."""
    names = ["model", "kv", "classifier", "encoder", "raw.txt", "passages.txt", "words.txt"]
    names += ["vec.vec", "bin.bin", "labelled.tsv", "parallel.tsv", "pairs.jsonl"]
    paths = {name.partition(".")[0]: folder / name for name in names}
    share = 1 if size == "large" else 30

    def write(name: str, lines: Iterable[str]) -> None:
        paths[name].write_text("".join(f"{it.rstrip()}\n" for it in lines), encoding="utf-8")

    write("raw", map("".join, head(arguments.corpus, 3_000_000 // share)))
    write("passages", map(" ".join, head(arguments.corpus, 90_000 // share)))
    for name in ("labelled", "parallel"):
        with getattr(arguments, name).open(encoding="utf-8") as lines:
            write(name, islice(lines, 0, 9_000, share))
    pairs, gold = (
        json.loads(arguments.pairs.with_suffix(it).read_bytes()) for it in (".data", ".gold")
    )
    labelled = (pair | {"label": it["tag"]} for pair, it in zip(pairs, gold, strict=True))
    write("pairs", map(json.dumps, islice(labelled, 0, None, share)))

    vectors = hanvec.load(arguments.model) if share == 1 else hanvec.train(paths["raw"], quiet=True)
    for name in ("model", "vec", "bin"):
        hanvec.convert(vectors, paths[name], quiet=True)
    vectors.to_gensim().save(str(paths["kv"]))
    write("words", vectors.words[:1000])
    trial = hanvec.classify(paths["labelled"], vectors, methods="fine-tuned", epochs=1, quiet=True)
    trial.classifier.save(paths["classifier"])
    hanvec.pretrain(paths["passages"], epochs=1, quiet=True).save(paths["encoder"])
    return paths | {"analogies": fetch(BENCHMARKS["cwe-analogy"])}


def compare(job: Job, paths: dict[str, Path], scratch: Path) -> dict[str, float]:
    """Run a job in each way that it has."""
    places = {name: str(path) for name, path in (paths | {"out": scratch / "out"}).items()}
    literals = {name: repr(place) for name, place in places.items()}
    opening = "import hanvec; v = hanvec.load({model}); "
    commands = {"command": [*HANVEC, *(it.format(**places) for it in shlex.split(job.command))]}
    for system, code in {"python": opening + job.call, "peer": job.peer}.items():
        if code:
            commands[system] = [sys.executable, "-X", "utf8", "-c", code.format(**literals)]
    seconds = {}
    for system, command in commands.items():
        scratch.mkdir()
        seconds[system] = measure(command).seconds
        shutil.rmtree(scratch)
    return seconds


def main() -> None:
    """Run the chosen jobs on small and on large inputs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="segmented UTF-8 text of 3M tokens or more")
    parser.add_argument("model", type=Path, help="a large model")
    parser.add_argument("labelled", type=Path, help="lines of a text, a tab and a class")
    parser.add_argument("parallel", type=Path, help="lines of a sentence, a tab and its Chinese")
    parser.add_argument("pairs", type=Path, help="a .data file of MCL-WiC")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument(
        "--sizes", nargs="+", choices=["small", "large"], default=["small", "large"]
    )
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            paths = make_inputs(arguments, size, Path(folder))
            for name in arguments.jobs:
                seconds = compare(JOBS[name], paths, Path(folder, "scratch"))
                record("features", {"job": name, "size": size} | seconds)


if __name__ == "__main__":
    main()
