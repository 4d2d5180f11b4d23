"""Every option of training and of opening, declared once: its type, range, default and help."""

from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import (
    Annotated,
    Any,
    Literal,
    Self,
    TypeAlias,
)

from hanvec.errors import OptionError
from hanvec.settings.options import Between, Options, WordList, check_encoding

StrPath: TypeAlias = str | PathLike[str]
FileFormat: TypeAlias = Literal["word2vec", "word2vec-binary", "glove", "fasttext"]
FILE_SUFFIXES: dict[str, FileFormat] = {
    ".vec": "word2vec",
    ".txt": "word2vec",
    ".bin": "word2vec-binary",
    ".glove": "glove",
}

Objective: TypeAlias = Literal["skipgram", "cbow", "mixed", "glove"]

MANIFEST = "hanvec.json"  # the file that marks a folder as a model
CHECKPOINT = "hanvec-checkpoint"  # the folder, inside a model's, of an unfinished run
PREPARED = "corpus"  # the kind, in its manifest, of a folder that holds a prepared corpus
MIN_COUNT = 5  # word2vec's
FROM_CORPUS = "corpus"  # in place of a file of pre-trained characters


Dim = Annotated[int, Between(1, 4096)]
COUNTS, WINDOWS = Between(1, 10**12), Between(1, 1000)
NEGATIVES, SHARES, RATES = Between(0, 200), Between(0, 1), Between(1e-9, 10**6)
Epochs = Annotated[int | None, Between(1, 10**6)]
Threads = Annotated[int | None, Between(1, 1024)]
Megabytes = Annotated[int, Between(1, 10**7)]
Seed = Annotated[int, Between(0, 2**64 - 1)]


def usable_cpus() -> int:
    """Count the CPUs that this process may use."""
    import joblib  # it honours the affinity mask and a container's quota

    return int(joblib.cpu_count())


class _Threaded:
    threads: int | None

    @property
    def thread_count(self) -> int:
        """The number of threads to run."""
        return self.threads or usable_cpus()


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """How files become text.

    Attributes:
        input: The kind of text: raw, split by spaces, or split and tagged as word/TAG.
        text_field: The key in JSON Lines, or the column of a CSV or TSV file, that holds the
            text. With no header, the column's number. Common names are found without it.
        encoding: The files' encoding, such as gb18030, big5 or utf-16.
        encoding_errors: Whether bytes that are not text stop the run or become U+FFFD.
        list_encoding: The encoding of the dictionary and word lists, if not that of the corpus.
    """

    input: Literal["auto", "raw", "segmented", "tagged"] = "auto"
    text_field: str | None = None
    encoding: str = "utf-8"
    encoding_errors: Literal["strict", "replace"] = "strict"
    list_encoding: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_encoding("encoding", self.encoding)
        check_encoding("list_encoding", self.list_encoding or self.encoding)


@dataclass(frozen=True, kw_only=True)
class Cutting(Options):
    """How text becomes words.

    Attributes:
        user_dict: A jieba dictionary for segmenting raw text: word, count and tag on each line.
        fold_width: Read full-width letters, digits and signs as ASCII.
        fold_case: Read upper case as lower case.
        fold_traditional: Read traditional characters as simplified.
    """

    user_dict: WordList = ()
    fold_width: bool = True
    fold_case: bool = False
    fold_traditional: bool = False


@dataclass(frozen=True, kw_only=True)
class Words(Cutting):
    """How text becomes a vocabulary.

    Attributes:
        min_count: Leave out words that occur fewer times than this. By default 5, and for the
            hanvec model 2 in a corpus under ten million tokens.
        keep_words: A file of words to keep even below the minimum count.
        stop_words: A file of words to leave out.
        drop_punctuation: Leave out tokens that are all punctuation.
        whole_words: A file of words to train without their characters, such as loanwords, or
            cwe-whole-words for the CWE authors' list.
        detect_names: Find names, by the corpus's tags or the segmenter's, and let them owe less
            to their characters or, in the cwe and glyph models, nothing.
    """

    min_count: Annotated[int | None, COUNTS] = None
    keep_words: WordList = ()
    stop_words: WordList = ()
    drop_punctuation: bool = False
    whole_words: WordList = ()
    detect_names: bool = True


@dataclass(frozen=True, kw_only=True)
class Counting(Options, _Threaded):
    """What reading a corpus may use.

    Attributes:
        threads: By default, as many as the CPUs that this process may use.
        memory: The megabytes for counting tokens. The rest goes to temporary files.
    """

    threads: Threads = None
    memory: Megabytes = 512

    @property
    def bytes(self) -> int:
        """The memory, in bytes."""
        return self.memory * 10**6


@dataclass(frozen=True, kw_only=True)
class Saving(Options):
    """How a run uses its folder.

    Attributes:
        overwrite: Replace a model, or an unfinished run, in that folder. Nothing else is ever
            replaced.
        resume: Go on from the folder's checkpoint, if it has one. The corpus and the options must
            be the same, but for the threads, device and memory.
        checkpoint_every: The seconds of training between checkpoints. Ctrl-C and SIGTERM save one
            too.
    """

    overwrite: bool = False
    resume: bool = False
    checkpoint_every: Annotated[float, Between(1e-6, 10**9)] = 300.0


@dataclass(frozen=True, kw_only=True)
class Drifting(Options):
    """How a model goes on with new text.

    Attributes:
        drift: The farthest that a vector of --from may move, as a share of its length: from 0, to
            keep every one as it is, to 2, for no limit.
    """

    drift: Annotated[float, Between(0, 2)] = 0.5


@dataclass(frozen=True, kw_only=True)
class Training(Options, _Threaded):
    """How a vocabulary becomes vectors.

    Attributes:
        model: What a word is made of. hanvec weighs a word, its characters and its contexts, and
            needs no tuning. word has the word alone, and cwe its characters too. A character has
            several prototypes in cwe+p (by position), cwe+l (by context), cwe+lp (by both) and
            cwe+n (by context, as many as it needs). fasttext has n-grams of characters, cw2vec
            n-grams of strokes, and jwe components. gwe and glyce add glyphs to cwe, and dwe has
            strokes and glyphs.
        objective: Predict a word from each neighbour, from their mean or in both ways, or fit the
            counts of pairs. By default mixed for hanvec, cbow for jwe, and else skipgram.
        dim: The length of a vector.
        window: The most neighbours on each side of a word. By default 7 for hanvec, and else 5.
        negative: Noise words drawn for each prediction. By default 11 for hanvec, and else 5. Give
            0 for --hs alone.
        hs: Also predict by hierarchical softmax.
        sample: Thin out words that are more frequent than this; 0 keeps every token. By default
            0.001, which hanvec lowers as the corpus grows, to 0.00001.
        epochs: Passes over the corpus. By default, hanvec takes 20 up to 2.5 million tokens, 10
            from 5 to 30 million, and 5 from 60 million. Other models take 5, or up to 15 under a
            million tokens, and GloVe 15.
        lr: The starting learning rate. By default 0.05, which hanvec lowers as the corpus grows,
            to 0.03.
        threads: By default, as many as the CPUs that this process may use.
        device: Train on the CPU, or on an NVIDIA GPU, which needs the gpu extra.
        seed: With one thread on the CPU, the same seed gives the same vectors, bit for bit.
        composition: Add a word's row to the mean of its characters', or give each half of --dim.
        pretrained_characters: Start the characters from the one-character words of a model or
            vector file, or give the word "corpus" to train them on the corpus first.
        clusters: The prototypes that context chooses among. For cwe+n, the most that may open.
        cluster_threshold: cwe+n opens a prototype when no cosine with the context reaches this.
        min_n: The shortest n-grams. For fasttext, by default 1 for Han text and else 3; for
            cw2vec and dwe, 3.
        max_n: The longest. For fasttext, by default 3 for Han text and else 6; for cw2vec, 12;
            for dwe, 6.
        buckets: The number of rows that fasttext's n-grams hash to. Only those in use take memory.
        strokes: A file that adds to the table of strokes, with lines such as "大 134".
        components: A file that adds to the table of components, with lines such as "河 氵 可".
        radicals: jwe takes each character's radical in place of its components.
        font: A font file to draw glyphs with, besides the two that come with the glyph extra. May
            be repeated.
        image_network: gwe takes its features from this pre-trained network, by its name in timm,
            such as resnet18 or vgg11, and trains no auto-encoder.
        network_steps: The updates of the glyph network. For dwe and glyce, by default 500, or more
            on a large corpus; for gwe's auto-encoder, 5,000.
        serve: cw2vec's vectors are the means of their n-grams or, as in its paper, the output rows.
        x_max: GloVe gives full weight to pairs with at least this count.
        add_outputs: GloVe adds each word's output row to its vector.
        memory: The megabytes for counting tokens, and GloVe's pairs. The rest goes to temporary
            files.
    """

    model: str = "hanvec"
    objective: Objective | None = None
    dim: Dim = 200
    window: Annotated[int | None, WINDOWS] = None
    negative: Annotated[int | None, NEGATIVES] = None
    hs: bool = False
    sample: Annotated[float | None, SHARES] = None
    epochs: Epochs = None
    lr: Annotated[float | None, RATES] = None
    threads: Threads = None
    device: Literal["cpu", "cuda"] = "cpu"
    seed: Seed = 1
    composition: Literal["add", "concat"] = "add"
    pretrained_characters: str | None = None
    clusters: Annotated[int, Between(1, 32)] = 3
    cluster_threshold: Annotated[float, Between(-1, 1)] = 0.5
    min_n: Annotated[int | None, Between(1, 20)] = None
    max_n: Annotated[int | None, Between(1, 20)] = None
    buckets: Annotated[int, Between(1, 10**9)] = 2_000_000
    strokes: Path | None = None
    components: Path | None = None
    radicals: bool = False
    font: tuple[Path, ...] = ()
    image_network: str | None = None
    network_steps: Annotated[int | None, Between(1, 10**7)] = None
    serve: Literal["composed", "outputs"] = "composed"
    x_max: Annotated[float, Between(1, 10**9)] = 10.0
    add_outputs: bool = True
    memory: Megabytes = Counting.memory

    def __post_init__(self) -> None:
        given: object = self.pretrained_characters
        if isinstance(given, PathLike):  # in full, so that it is never taken for the keyword
            object.__setattr__(self, "pretrained_characters", str(Path(given).absolute()))
        super().__post_init__()

    def epochs_for(self, tokens: int) -> int:
        """Return the number of passes. After too few steps all vectors still point one way."""
        fewest = 15 if self.objective == "glove" else 5
        return self.epochs or min(max(round(5_000_000 / tokens), fewest), 15)

    def ngram_lengths(self, shortest: int, longest: int) -> tuple[int, int]:
        """Return the lengths that were given, or else a model's own, moved as far as need be."""
        shortest = self.min_n or min(shortest, self.max_n or shortest)
        return shortest, self.max_n or max(longest, shortest)

    @property
    def first_unit_column(self) -> int:
        """Where the characters' part of a vector starts."""
        return self.dim // 2 if self.composition == "concat" else 0


@dataclass(frozen=True, kw_only=True)
class Settled(Training):
    """The options of a run, with none left open that a kernel needs. Defaults are word2vec's."""

    window: Annotated[int, WINDOWS] = 5
    negative: Annotated[int, NEGATIVES] = 5
    sample: Annotated[float, SHARES] = 1e-3
    lr: Annotated[float, RATES] = 0.05

    @classmethod
    def of(cls, given: Training, **defaults: Any) -> Self:
        """Fill in what the user left open, from a model's own defaults first."""
        return cls(**defaults | {name: it for name, it in asdict(given).items() if it is not None})


@dataclass(frozen=True, kw_only=True)
class Experiment(Options):
    """What may differ from the CWE paper's set-up, when it is reproduced.

    Attributes:
        dim: The length of a vector. The default is the paper's.
        min_count: Leave out words that occur fewer times than this.
        epochs: Passes over the corpus. By default 5, and for GloVe 15.
        threads: By default, as many as the CPUs that this process may use.
        seed: For every model.
    """

    dim: Dim = 200
    min_count: Annotated[int, COUNTS] = MIN_COUNT
    epochs: Epochs = None
    threads: Threads = None
    seed: Seed = 1


@dataclass(frozen=True, kw_only=True)
class Opening(Options):
    """How a model or a vector file is opened.

    Attributes:
        limit: Keep only the first words, this many. They are usually the commonest.
        words: A file of words. Keep only those.
        encoding: The encoding of a vector file, such as gb18030.
        list_encoding: The encoding of files of words or texts.
        skip_bad_rows: Leave out and count the rows that cannot be read or written.
        characters: The character file that the CWE program wrote with this word file.
        fit_characters: Fit characters to vectors that have none, so that they compose unseen words.
    """

    limit: Annotated[int | None, Between(1, 10**12)] = None
    words: WordList | None = None
    encoding: str = "utf-8"
    list_encoding: str = "utf-8"
    skip_bad_rows: bool = False
    characters: Path | None = None
    fit_characters: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_encoding("encoding", self.encoding)
        check_encoding("list_encoding", self.list_encoding)
        if self.characters and self.fit_characters:
            raise OptionError("Give either --characters or --fit-characters, not both.")


@dataclass(frozen=True, kw_only=True)
class Running(Options, _Threaded):
    """Where a PyTorch job runs.

    Attributes:
        device: By default an NVIDIA GPU if there is one, and else the CPU.
        threads: By default, as many as the CPUs that this process may use.
        seed: For every random choice.
    """

    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Threads = None
    seed: Seed = 1
