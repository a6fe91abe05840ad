"""A survey's state in SQLite, from which every result file is made.

Each recording is committed as it finishes, so a killed run loses only the files in hand.
"""

import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from birdhmm.errors import DataError, OutputError
from birdhmm.span import Span
from birdhmm.survey.outcome import Outcome, Result

FORMAT_VERSION = 1
STATE_FOLDER = ".birdhmm"
_STATE_FILE = "survey.sqlite"
_LOCK_WAIT_S = 0.5
# Every value is JSON, which can also hold a file name that is not valid Unicode.
_TABLES = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT)",
    "CREATE TABLE recordings (path TEXT PRIMARY KEY, outcome TEXT, spans TEXT)",
)


class Store:
    """Only one can be open on a folder. With no folder, it lives in a temporary file."""

    def __init__(self, folder: Path | None) -> None:
        self._place = folder or "the temporary folder"
        file = folder / STATE_FOLDER / _STATE_FILE if folder else ""
        with self._explained():
            if file:
                Path(file).parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                file, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False
            )
        self.close = weakref.finalize(self, self._database.close)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @classmethod
    def existing(cls, folder: Path) -> "Store":
        if not (folder / STATE_FOLDER / _STATE_FILE).is_file():
            raise DataError(f"{folder} holds no survey; name the --output folder of `detect`")
        return cls(folder)

    def fact(self, name: str, default: Any) -> Any:
        rows = self._run("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def set_fact(self, name: str, value: object) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def outcomes(self) -> list[Outcome]:
        """In the order of the result tables."""
        outcomes = [_outcome(*row) for row in self._run("SELECT path, outcome FROM recordings")]
        return sorted(outcomes, key=lambda outcome: Path(outcome.file))

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM recordings")[0][0])

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result]:
        """With their spans, of which only one recording's are in memory at a time."""
        for outcome in outcomes:
            [(spans,)] = self._run("SELECT spans FROM recordings WHERE path = ?", _key(outcome))
            yield Result(outcome, tuple(Span(*values) for values in json.loads(spans)))

    def put(self, result: Result) -> None:
        spans = [
            (s.start_s, s.end_s, s.label, s.low_hz, s.high_hz, s.confidence, s.channel)
            for s in result.spans
        ]
        self._run(
            "REPLACE INTO recordings VALUES (?, ?, ?)",
            _key(result.outcome),
            _text(result.outcome),
            json.dumps(spans, separators=(",", ":"), default=float),
        )

    def update(self, old: Outcome, new: Outcome) -> None:
        """Keeps the spans."""
        if new != old:
            query = "UPDATE recordings SET path = ?, outcome = ? WHERE path = ?"
            self._run(query, _key(new), _text(new), _key(old))

    def remove(self, outcome: Outcome) -> None:
        self._run("DELETE FROM recordings WHERE path = ?", _key(outcome))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def _prepare(self) -> None:
        # The lock lasts until the process ends, and spares the log the shared memory that
        # network file systems lack. With the log, a commit does not wait for the disk.
        self._run("PRAGMA locking_mode = EXCLUSIVE")
        self._run("PRAGMA journal_mode = WAL")
        self._run("PRAGMA synchronous = NORMAL")
        with self.transaction():
            [(version,)] = self._run("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise OutputError(f"{self._place} was written by a newer birdhmm; upgrade")
            if version == 0:
                for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"):
                    self._run(statement)

    def _run(self, query: str, *values: str) -> list[Any]:
        with self._explained():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot write in {self._place}: {error.strerror}") from error
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                message = f"another birdhmm is at work in {self._place}; wait until it ends"
            elif isinstance(error, sqlite3.OperationalError):
                message = f"cannot write in {self._place}: {error}; check space and permissions"
            else:
                message = f"the survey in {self._place} is damaged ({error}); use another folder"
            raise OutputError(message) from error


def _key(outcome: Outcome) -> str:
    return json.dumps(str(outcome.path))


def _text(outcome: Outcome) -> str:
    fields = {**vars(outcome), "start": outcome.start and outcome.start.isoformat()}
    del fields["path"]
    return json.dumps(fields, default=float)


def _outcome(key: str, text: str) -> Outcome:
    fields = json.loads(text)
    fields["start"] = fields["start"] and datetime.fromisoformat(fields["start"])
    fields["warnings"] = tuple(fields["warnings"])
    return Outcome(path=Path(json.loads(key)), **fields)
