"""A file of texts to classify."""

from pathlib import Path

from hanvec.settings.tasks import Texts
from hanvec.tasks.reading import parse_table
from hanvec.tasks.table import Field
from hanvec.text import records
from hanvec.text.files import Decoding, name_of, read_lines

TEXT_NAMES = (*records.TEXT_NAMES, "title", "标题")  # a title only where there is no body


def read_texts(path: Path, options: Texts, trained_on: str) -> dict[int, str | list[str]]:
    """Read a table's column, or else the lines that are not blank. Each comes with its number.

    `trained_on` is the column that the classifier learned from.
    """
    lines = list(read_lines(path, Decoding(options.encoding)))
    texts: dict[int, str | list[str]] = {n: it for n, it in enumerate(lines, 1) if it.strip()}
    filled = [lines[number - 1].strip() for number in texts]
    is_table = records.are_records(path, "".join(filled[:3])) or all("\t" in it for it in filled)
    if not (is_table or options.text_field):
        return texts
    names = TEXT_NAMES if trained_on.isdecimal() else (trained_on, *TEXT_NAMES)
    field = Field(names, "text_field", options.text_field)
    table = parse_table(name_of(path), iter(lines), [field])
    key = table.find(field) or (table.keys[0] if len(table.keys) == 1 else trained_on)
    if key not in table.rows[0][1]:
        raise table.lacks(field)
    return dict(zip((number for number, _ in table.rows), table.texts(key), strict=True))
