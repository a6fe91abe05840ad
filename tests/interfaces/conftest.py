import csv
import io
import shutil
from dataclasses import dataclass

import pytest

import birdhmm
from birdhmm.cli.program import run
from birdhmm.demo.recordings import write_recordings


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    def refused(self, *words):
        [line] = self.err.splitlines()
        return self.status == 2 and not self.out and all(word in line for word in words)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """The demo's `data`, `unseen` and `card`, and a model of `data`. Tests leave it unchanged."""
    folder = tmp_path_factory.mktemp("studio")
    write_recordings(folder)
    birdhmm.train(folder / "data", bands="auto").save(folder / "birdhmm.model")
    return folder


@pytest.fixture(scope="session")
def model(studio):
    return birdhmm.load(studio / "birdhmm.model")


@pytest.fixture(autouse=True)
def here(studio, tmp_path, monkeypatch):
    """A working folder with the model, the unseen clips, and three clips each of two species."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(studio / "birdhmm.model", tmp_path)
    shutil.copytree(studio / "unseen", "unseen")
    for name in ("cooer", "triller"):
        source = studio / "data" / f"Synthetic {name}"
        shutil.copytree(source, f"data/{name}", ignore=shutil.ignore_patterns("[4-9].wav"))
    return tmp_path


@pytest.fixture
def cli(capsys):
    def ran(*arguments):
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return ran
