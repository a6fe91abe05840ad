"""The demo's steps, each shown with the command that does the same."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

import birdhmm
from birdhmm.demo.recordings import CLIPS_PER_SPECIES, write_recordings
from birdhmm.demo.synthetic import SPECIES
from birdhmm.errors import OutputError
from birdhmm.text_table import aligned, percent

HOME = Path("birdhmm-demo")

_NEXT = """
Next, try the commands above yourself, after `cd {folder}`. For real birds, make a folder
named data with a sub-folder of recordings per species, and type:

    birdhmm evaluate
    birdhmm train
    birdhmm recognize recording.wav"""


def run_demo(show: Callable[[str], object]) -> Path:
    """Returns the path of the plot."""
    folder = _new_folder()
    songs = write_recordings(folder)
    show(f"Made {CLIPS_PER_SPECIES} clips each of {len(SPECIES)} synthetic species in {folder}.")
    show("They are not real birds, and far easier to tell apart.")

    show("\n$ birdhmm train")
    model = birdhmm.train(folder / "data", bands="auto", show=show)
    model.save(folder / "birdhmm.model")

    show("\n$ birdhmm recognize unseen --plot unseen.png")
    plot = folder / "unseen.png"
    matches = model.recognize(folder / "unseen", plot=plot).query("rank == 1").to_dict("records")
    answers = (
        (Path(m["file"]).name, m["species"], percent(m["confidence"]))
        if m["accepted"]
        else (Path(m["file"]).name, "unknown", "")
        for m in matches
    )
    show(aligned(("Unseen clip", "Answer", "Confidence"), answers, left=(0, 1)))
    show(f"See the spectrograms in {plot}")

    show("\n$ birdhmm detect card --output survey")
    detections = model.detect(folder / "card", output=folder / "survey")
    show(f"Found {len(detections)} songs where {songs} were hidden: see {folder / 'survey'}")

    show("\n$ birdhmm review survey")
    show(f"Check them by eye and ear in {birdhmm.review(folder / 'survey')}")
    show(_NEXT.format(folder=folder))
    return plot


def _new_folder() -> Path:
    """Later runs get a sub-folder each, so that nothing is ever replaced."""
    if os.path.lexists(HOME) and not HOME.is_dir():
        raise OutputError(f"{HOME} is not a folder; move it, or run the demo somewhere else")
    folder = HOME
    if HOME.is_dir() and any(HOME.iterdir()):
        folder = next(path for n in count(2) if not os.path.lexists(path := HOME / f"run-{n}"))
    return folder
