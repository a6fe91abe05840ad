import csv
import io
import json
import os
import sys
from pathlib import Path

import crowsetta
import pytest

from birdhmm.survey import FORMATS, run_survey
from tests.labels.flat import read_labels
from tests.survey.toys import Toy, record


def rows(path, **options):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, **options))


def test_every_format_reads_back(card):
    run_survey(card, Toy(), output="out", formats=FORMATS)
    table = "out/raven/north/20260501_053000.Table.1.selections.txt"
    boxes = crowsetta.formats.bbox.Raven.from_file(table).to_bbox()
    assert (
        boxes
        == crowsetta.formats.bbox.AudBBox.from_file(
            "out/audacity/north/20260501_053000.txt"
        ).to_bbox()
    )
    assert [(b.onset, b.offset, b.low_freq, b.high_freq, b.label) for b in boxes] == [
        (0.25, 0.75, 2000, 4000, "Pica pica"),
        (1.25, 1.75, 2000, 4000, "Pica pica"),
    ]
    assert not read_labels(Path("out/raven/south/quiet.Table.1.selections.txt"))
    assert rows("out/birdnet.csv")[2] == {
        "Start (s)": "0.25",
        "End (s)": "0.75",
        "Scientific name": "Parus major",
        "Common name": "Parus major",
        "Confidence": "0.9",
        "File": str(card / "south/20260501_053000.WAV"),
    }
    last = rows("out/kaleidoscope.csv")[-1]
    assert list(last.values())[:7] == [
        *(str(card.resolve()), "south", "20260501_053000.WAV", "2.25", "0.5", "Parus major", "")
    ]
    assert json.loads(Path("out/settings.json").read_text())["model"] == "toy"


def test_a_streamed_raven_table_lays_the_recordings_end_to_end(card):
    record(card / "south/z.wav", 1)
    stream = io.StringIO()
    run_survey(card, Toy(), stream=stream, formats="raven")
    table = list(csv.DictReader(io.StringIO(stream.getvalue()), delimiter="\t"))
    assert [row["Selection"] for row in table] == list("123456")
    begins = [float(row["Begin Time (s)"]) for row in table]
    assert begins == [0.25, 1.25, 60.25, 61.25, 62.25, 180.25]
    assert (table[-1]["Begin File"], float(table[-1]["File Offset (s)"])) == ("z.wav", 0.25)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any name")
def test_odd_names_stay_text_and_never_collide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [
        "=1+1.wav",
        'a,"b"\n.wav',
        "x.flac",
        "x.wav",
        "X.wav",
        "鳥.wav",
        os.fsdecode(b"\xe9.wav"),
    ]
    for name in names:
        record(Path(name), 1, "@SUM(A1)")
    run_survey(".", Toy(), output="out", formats=FORMATS)
    assert run_survey(".", Toy(), output="out").already_done == len(names)
    assert len({path.name.casefold() for path in Path("out/audacity").iterdir()}) == len(names)
    for name in ("detections.csv", "recordings.csv", "birdnet.csv", "kaleidoscope.csv"):
        text = Path("out", name).read_text(errors="replace")
        table = list(csv.reader(io.StringIO(text)))
        assert len(table) == 1 + len(names)
        assert not [cell for row in table for cell in row if cell.startswith(("=", "@"))]
