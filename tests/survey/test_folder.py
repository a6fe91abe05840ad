import errno
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from birdhmm.errors import OutputError
from birdhmm.survey import FORMATS, run_survey
from tests.survey.toys import Toy, record, result_files

OUT = Path("out")
LABELS = OUT / "audacity/north/20260501_053000.txt"


def detect(paths, min_confidence=0.0, formats="csv"):
    return run_survey(paths, Toy(min_confidence), output=OUT, formats=formats, jobs=1)


def count_rows(name):
    return len((OUT / name).read_text().splitlines()) - 1


def test_new_settings_refresh_every_earlier_format_and_set_old_results_aside(card, caplog):
    first = detect(card, formats=FORMATS)
    old = result_files(OUT)
    assert detect(card, 0.9).done == 3
    run_survey(card, Toy(0.9), output="fresh", formats=FORMATS, jobs=1)
    kept = {f"earlier/1/{n}": old[n] for n in ("detections.csv", "recordings.csv", "settings.json")}
    assert result_files(OUT) == result_files(Path("fresh")) | kept
    assert "another model or settings" in caplog.text
    with pytest.raises(OutputError, match="a later run"):
        _ = first.table


def test_a_changed_recording_is_analysed_again_even_with_its_old_size_and_time(card):
    path = record(card / "long.wav", 400)
    detect(card)
    before = path.stat()
    path.write_text('"Pica pipa"'.join(path.read_text().rsplit('"Pica pica"', 1)))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    survey = detect(card)
    assert (survey.done, survey.already_done) == (1, 3)
    assert "Pica pipa" in (OUT / "detections.csv").read_text()


def test_exports_go_when_their_recording_can_no_longer_be_read(card):
    detect(card, formats="audacity")
    (card / "north/20260501_053000.WAV").write_text("")
    assert len(detect(card).failed) == 1
    assert not LABELS.exists() and count_rows("detections.csv") == 3


def test_a_second_card_adds_to_the_first(card, monkeypatch):
    detect(card, formats="audacity")
    record(Path("second/card/north/20260501_053000.WAV"), 1)
    monkeypatch.chdir("second")
    survey = run_survey("card", Toy(), output=".." / OUT)
    monkeypatch.chdir("..")
    assert (len(survey.table), survey.from_other_runs) == (1, 3)
    files = [line.split(",")[0] for line in (OUT / "recordings.csv").read_text().splitlines()[1:]]
    assert len(set(files)) == 4 and count_rows("detections.csv") == 6
    assert len(list((OUT / "audacity").rglob("*.txt"))) == 4 and LABELS.exists()


def test_a_second_card_in_the_same_slot_destroys_nothing(card, caplog):
    detect(card)
    shutil.rmtree(card)
    record(card / "north/20260501_053000.WAV", 7)
    detect(card)
    assert (count_rows("detections.csv"), count_rows("earlier/1/detections.csv")) == (10, 2)
    assert str(OUT / "earlier/1") in caplog.text


def test_moved_recordings_do_not_count_twice(card):
    detect(card)
    assert detect(card.rename("archive")).already_done == 3
    assert count_rows("detections.csv") == 5 and "card" not in (OUT / "recordings.csv").read_text()


def test_a_copied_project_does_not_count_twice(card, tmp_path, monkeypatch):
    detect(card)
    for folder in (card, OUT):
        shutil.copytree(folder, "copy" / folder)
    monkeypatch.chdir("copy")
    assert detect(card).from_other_runs == 0


@pytest.mark.parametrize("name", ["detections.csv", "recordings.csv", "settings.json"])
def test_the_users_own_table_is_refused_before_any_work(card, name):
    OUT.mkdir()
    (OUT / name).write_text("mine")
    with pytest.raises(OutputError, match=f"{name} was not written by birdhmm"):
        detect(card)
    assert result_files(OUT) == {name: b"mine"}


def test_an_edited_table_is_refused(card):
    detect(card)
    (OUT / "detections.csv").write_text("edited")
    with pytest.raises(OutputError, match="has been edited"):
        detect(card)
    (OUT / "detections.csv").rename("mine.csv")
    assert detect(card).already_done == 3 and count_rows("detections.csv") == 5


def test_edited_labels_are_kept_and_new_results_go_beside_them(card, caplog):
    detect(card, formats="audacity")
    LABELS.write_text("0\t1\tmine\n")
    detect(card)
    assert list(LABELS.parent.iterdir()) == [LABELS] and not caplog.text
    for min_confidence, calls in ((0.9, 1), (0.9, 1), (0.0, 2)):
        detect(card, min_confidence)
        assert LABELS.with_suffix(".new.txt").read_text().count("Pica pica") == calls
    detect(card / "south", 0.5)
    assert list(LABELS.parent.iterdir()) == [LABELS] and "no longer part" in caplog.text
    assert LABELS.read_text() == "0\t1\tmine\n"


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failure_while_writing_leaves_whole_files_and_can_be_resumed(card, monkeypatch, step):
    detect(card, formats=FORMATS)
    old = result_files(OUT)
    record(card / "new.wav")
    real, calls = getattr(os, step), []

    def fail_midway(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(OutputError, match="No space left"):
        patch.setattr(os, step, fail_midway)
        detect(card)
    between = result_files(OUT)
    assert detect(card).already_done == 4 and count_rows("detections.csv") == 7
    new = result_files(OUT)
    assert all(text in (old.get(name), new[name]) for name, text in between.items())
    assert between == old if step == "fsync" else between.keys() >= old.keys()


def test_an_output_that_is_a_file_gets_one_line(card):
    OUT.touch()
    with pytest.raises(OutputError, match="cannot write in out"):
        detect(card)


VERSION_1 = r"""
PRAGMA user_version = 1;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE recordings (path TEXT PRIMARY KEY, outcome TEXT, spans TEXT);
INSERT INTO facts VALUES
  ('identity', '{"model": "toy", "min_confidence": 0.0, "species": ["Pica pica"]}'),
  ('folder', '"/survey/out"'),
  ('written',
   '{"birdnet.csv": ["e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"]}');
INSERT INTO recordings VALUES (
  '"/survey/old/a.wav"',
  '{"file": "old/a.wav", "content": "44-0123456789abcdef", "stamp": "1-2", "export_name": "a",
    "status": "done", "cause": "", "duration_s": 9.5, "start": "2026-05-01T05:30:00+02:00",
    "detections": 1, "warnings": ["cut short"]}',
  '[[1.5,2.0,"Pica pica",900.0,5000.0,0.75,null]]');
"""


def write_state(script):
    (OUT / ".birdhmm").mkdir(parents=True)
    with closing(sqlite3.connect(OUT / ".birdhmm/survey.sqlite")) as database:
        database.executescript(script)


def test_a_version_1_folder_opens(card):
    write_state(VERSION_1)
    (OUT / "birdnet.csv").touch()
    assert detect(card).from_other_runs == 1
    row = "a.wav,1.5,2.0,900,5000,Pica pica,0.75,2026-05-01T05:30:01.500+02:00\n"
    assert row in (OUT / "detections.csv").read_text() and count_rows("birdnet.csv") == 6


def test_newer_and_damaged_folders_are_refused(card):
    write_state("PRAGMA user_version = 2")
    with pytest.raises(OutputError, match="newer birdhmm"):
        detect(card)
    (OUT / ".birdhmm/survey.sqlite").write_text("rubbish" * 100)
    with pytest.raises(OutputError, match="damaged"):
        detect(card)
