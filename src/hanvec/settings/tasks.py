"""The options of the tasks that judge vectors."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from hanvec.settings import Epochs
from hanvec.settings.options import Options, check_encoding

Method: TypeAlias = Literal[
    "one-hot", "random", "probe", "frozen", "fine-tuned", "two-channel", "glyce"
]


@dataclass(frozen=True, kw_only=True)
class Tabular(Options):
    """How a CSV, TSV or JSON Lines file is decoded.

    Attributes:
        encoding: The files' encoding, such as gb18030, big5 or utf-16.
    """

    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_encoding("encoding", self.encoding)


@dataclass(frozen=True, kw_only=True)
class Texts(Tabular):
    """Where a table has its texts.

    Attributes:
        text_field: The name of the column or key that holds the text, or with no header its
            number. Common names are found without it.
    """

    text_field: str | None = None


@dataclass(frozen=True, kw_only=True)
class Classifying(Texts):
    """How labelled texts are read and learned.

    Attributes:
        label_field: The same for the class.
        epochs: TextCNN's passes over the texts. By default 10, or more if there are few.
    """

    label_field: str | None = None
    epochs: Epochs = None


@dataclass(frozen=True, kw_only=True)
class Translating(Tabular):
    """How pairs of sentences are read and learned.

    Attributes:
        source_field: The name of the column or key that holds the Chinese, or with no header its
            number. By default, the one with the most Han characters.
        target_field: The same for its translation.
        fold_traditional: Read the source's traditional characters as simplified.
        freeze: Keep the vectors under test as they are. Random ones are always trained.
        epochs: Passes over the pairs. By default 12, or more if there are few.
    """

    source_field: str | None = None
    target_field: str | None = None
    fold_traditional: bool = False
    freeze: bool = False
    epochs: Epochs = None
