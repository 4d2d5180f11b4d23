"""A file of texts to classify."""

from pathlib import Path

from hanvec.settings.tasks import Texts
from hanvec.tasks.table import Field, parse_table
from hanvec.text.files import Decoding, format_suffix, name_of, read_lines
from hanvec.text.paths import TABLE_SUFFIXES
from hanvec.text.records import JSON_START

TEXT_NAMES = (
    "text",
    "sentence",
    "review",
    "content",
    "comment",
    "title",
    "文本",
    "内容",
    "评论",
    "标题",
)


def read_texts(path: Path, options: Texts) -> list[str | list[str]]:
    """Read texts to classify: a table's column, or else the lines that are not blank."""
    lines = list(read_lines(path, Decoding(options.encoding)))
    texts, field = (
        [it for it in lines if it.strip()],
        Field(TEXT_NAMES, "text_field", options.text_field),
    )
    is_table = format_suffix(path) in TABLE_SUFFIXES or all("\t" in it.strip() for it in texts)
    if texts and not (is_table or field.given or JSON_START.match("".join(texts[:3]))):
        return list(texts)
    table = parse_table(name_of(path), iter(lines), [field])
    # With no header, the texts are the longest column.
    is_bare = len(table.keys) == 1 or all(map(str.isdecimal, table.keys))
    if key := table.find(field) or (is_bare and max(table.keys, key=table.variety)):
        return table.texts(key)
    raise table.lacks(field)
