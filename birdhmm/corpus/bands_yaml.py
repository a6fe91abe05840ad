"""YAML as keys with their line numbers. Names such as `no` and `01` stay text.

Aliases are followed only as far as the caller looks, so they cannot blow up.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from birdhmm.errors import DataError
from birdhmm.labels.table import checked_text, read_text

MAX_BYTES = 1 << 19
MAX_DEPTH = 8


@dataclass(frozen=True)
class Entry:
    path: Path
    line: int
    key: str
    node: Any  # The value, as one of PyYAML's nodes.

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"

    def text(self) -> str:
        """Empty unless the value is a single word or number."""
        return str(self.node.value).strip() if self.node.id == "scalar" else ""

    def entries(self) -> list["Entry"]:
        """Empty unless the value has keys of its own."""
        pairs = self.node.value if self.node.id == "mapping" else []
        return [_entry(self.path, key, value) for key, value in pairs]


def read_entries(path: Path) -> list[Entry]:
    import yaml

    text = read_text(path, MAX_BYTES)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise DataError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels")
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise DataError(
            f"{path}, line {line}: {error.problem}; "
            "check the colons and braces here and just above, and indent with spaces"
        ) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise DataError(f"{path}: it holds characters that are not text; remove them") from error
    if root is None or not root.value:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise DataError(f"{path}, line {root.start_mark.line + 1}: expected `name: value` lines")
    return Entry(path, 1, "", root).entries()


def _entry(path: Path, key: Any, value: Any) -> Entry:
    name = Entry(path, key.start_mark.line + 1, "", key)
    if not name.text():
        raise DataError(f"{name.where}: expected a name before the colon; try quotes around it")
    return Entry(path, name.line, checked_text(name.text(), name.where), value)
