"""A detector whose "recordings" are JSON files that say what it should find or do."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from birdhmm.detections import RecordingDetections
from birdhmm.errors import AudioError
from birdhmm.span import Span

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Toy:
    min_confidence: float = 0.0

    @property
    def identity(self):
        return {"model": "toy", "min_confidence": self.min_confidence, "species": ("Pica pica",)}

    def __call__(self, path, threads):
        try:
            script = json.loads(path.read_text())
        except (OSError, ValueError):
            raise AudioError(f"{path}: it is not audio") from None
        if gate := script.get("gate"):
            Path(f"{gate}.{os.getpid()}.{os.getppid()}.waiting").touch()
            wait_for(Path(gate).exists)
        if script.get("crash"):
            os._exit(9)
        if script.get("bug"):
            raise ZeroDivisionError("a bug")
        spans = [Span(*call) for call in script["calls"] if call[5] >= self.min_confidence]
        warnings = [text.format(path=path, threads=threads) for text in script.get("warnings", [])]
        return RecordingDetections(tuple(spans), 60.0, tuple(warnings))


def record(path, calls=2, species="Pica pica", **script):
    spans = [(i + 0.25, i + 0.75, species, 2000.0, 4000.0, 0.9 - i / 1000) for i in range(calls)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"calls": spans, **script}))
    return path


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.01)
    return value


def held_at(gate):
    """The (process, parent) ids of the workers that have come to the gate."""
    names = (path.name.split(".") for path in gate.parent.glob(f"{gate.name}.*.waiting"))
    return [(int(name[1]), int(name[2])) for name in names]


def result_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    visible = {path.relative_to(folder).as_posix(): path for path in files}
    return {name: path.read_bytes() for name, path in visible.items() if name[0] != "."}


def start_python(*arguments, **options):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, *arguments], env=environment, text=True, **options)
