"""Analysing one recording, and the loop in which a worker process does so."""

import os
import pickle
import queue
import threading
from dataclasses import replace
from typing import Any, BinaryIO

from birdhmm.audio import recording_start
from birdhmm.detections import Detector
from birdhmm.errors import BirdhmmError
from birdhmm.survey.outcome import Outcome, Result, failed


def analyse(recording: Outcome, detector: Detector, threads: int) -> Result:
    """Whatever goes wrong costs this recording only."""
    path = recording.path
    try:
        found = detector(path, threads)
        start = recording_start(path)
    except BirdhmmError as error:
        return failed(recording, str(error).removeprefix(f"{path}: "))
    except Exception as error:
        return failed(recording, f"unexpected {error!r}")
    outcome = replace(
        recording,
        status="done",
        duration_s=found.duration_s,
        start=start,
        detections=len(found.spans),
        warnings=tuple(text.replace(str(path), recording.file) for text in found.warnings),
    )
    return Result(outcome, found.spans)


def serve() -> None:
    """Read a detector and then requests from standard input; answer on standard output."""
    # Private copies of the pipes, so that nothing that a library prints or reads disturbs them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    detector = pickle.loads(inbox.get())
    while True:
        recording, threads = inbox.get()
        result = analyse(recording, detector, threads)
        try:
            pickle.dump(result, answers)
            answers.flush()
        except OSError:
            os._exit(0)


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and that ends the worker, even in mid-file."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)
