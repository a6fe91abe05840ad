import io
import os
import signal
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from birdhmm.errors import DataError, OutputError, SettingsError
from birdhmm.survey import FORMATS, run_survey
from tests.survey.toys import Toy, held_at, record, result_files, start_python, wait_for

# With no `if __name__ == "__main__"`, as people write scripts.
SCRIPT = """
import sys
from birdhmm.survey import FORMATS, run_survey
from tests.survey.toys import Toy
print("started")
try:
    run_survey("card", Toy(), output="out", formats=FORMATS, jobs=1 + ("two" in sys.argv))
except KeyboardInterrupt:
    sys.exit(130)
print(sorted({"numba", "pandas", "scipy", "distributed"} & sys.modules.keys()))
"""


def start_script(*arguments):
    Path("script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return start_python("script.py", *arguments, start_new_session=True, **pipes)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_stream_folder_and_table_agree_for_any_jobs(card):
    stream = io.StringIO()
    streamed = run_survey(card, Toy(), stream=stream, jobs=2)
    saved = run_survey([card], Toy(), output="one", formats=FORMATS, jobs=1)
    run_survey(card, Toy(), output="three", formats=FORMATS, jobs=3)
    assert result_files(Path("one")) == result_files(Path("three"))
    assert stream.getvalue() == Path("one/detections.csv").read_text()
    assert stream.getvalue().splitlines()[1] == (
        f"{card / 'north/20260501_053000.WAV'},0.25,0.75,2000,4000,Pica pica,0.9,"
        "2026-05-01T05:30:00.250"
    )
    assert streamed.table.equals(saved.table)
    assert saved.table.species.tolist() == 2 * ["Pica pica"] + 3 * ["Parus major"]


def test_rows_keep_their_order_when_the_first_file_finishes_last(card, tmp_path):
    gate = tmp_path / "gate"
    record(card / "a.wav", gate=str(gate))
    # The last file opens the gate by arriving at its own, which is open already.
    record(card / "z.wav", gate=str(card.absolute()))
    opener = threading.Thread(target=lambda: wait_for(lambda: held_at(card)) and gate.touch())
    opener.start()
    files = run_survey(card, Toy(), jobs=2).table.file.map(Path).tolist()
    opener.join()
    assert files == sorted(files) and files[0].name == "a.wav"


def test_each_fault_costs_one_file_and_the_summary_adds_up(card, caplog):
    (card / "broken.wav").write_text("not JSON")
    record(card / "bug.wav", bug=True)
    record(card / "crash.wav", crash=True)
    run_survey(card / "north", Toy(), output="out")
    survey = run_survey([card, "gone.wav"], Toy(), output="out", jobs=1)
    assert (survey.done, survey.already_done, survey.detections) == (2, 1, 5)
    causes = {outcome.path.name: outcome.cause for outcome in survey.failed}
    assert causes["broken.wav"] == causes["gone.wav"] == "it is not audio"
    assert "ZeroDivisionError" in causes["bug.wav"] and "worker died" in causes["crash.wav"]
    assert [outcome.path.name for outcome in survey.no_birds] == ["quiet.wav"]
    assert survey.audio_hours == 3 / 60
    assert str(survey).startswith("7 recordings: 2 done, 1 already done, 4 failed\n  failed: ")
    recordings = Path("out/recordings.csv").read_text()
    assert "broken.wav,failed,,,,it is not audio," in recordings
    assert "quiet.wav,done,0,60.0,,," in recordings
    assert len(survey.table) == 5 and "broken.wav is not in the table" in caplog.text


def test_warnings_come_once_each_and_spare_cores_become_threads(tmp_path, caplog):
    for name in "ab":
        record(tmp_path / f"{name}.wav", warnings=["too narrow", "{threads} threads"])
    run_survey(tmp_path, Toy(), jobs=5)
    assert caplog.messages == ["too narrow", "3 threads", "2 threads"]
    assert "4 threads" in run_survey(tmp_path / "a.wav", Toy(), jobs=4).outcomes[0].warnings


def test_a_plain_script_runs_once_and_imports_nothing_heavy(card):
    assert start_script("two").communicate() == ("started\n[]\n", "")


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_worker_and_resumes_to_the_same_bytes(card, tmp_path, ending):
    gate = tmp_path / "gate"
    record(card / "south/held.wav", gate=str(gate))
    script = start_script()
    [(worker, _)] = wait_for(lambda: held_at(gate))
    with pytest.raises(OutputError, match="another birdhmm is at work"):
        run_survey(card, Toy(), output="out")
    os.killpg(script.pid, signal.Signals[ending])
    assert script.communicate(timeout=30)[1] == ""
    wait_for(lambda: has_ended(worker))
    assert not Path("out/detections.csv").exists()
    gate.touch()
    resumed = run_survey(card, Toy(), output="out", formats=FORMATS)
    run_survey(card, Toy(), output="unbroken", formats=FORMATS, jobs=1)
    assert (resumed.already_done, resumed.done) == (2, 2)
    assert result_files(Path("out")) == result_files(Path("unbroken"))


def test_a_worker_killed_from_outside_costs_nothing(card, tmp_path):
    gate = tmp_path / "gate"
    record(card / "held.wav", gate=str(gate))
    script = start_script()
    [(worker, _)] = wait_for(lambda: held_at(gate))
    psutil.Process(worker).kill()
    gate.touch()
    assert script.communicate()[1] == ""
    assert Path("out/recordings.csv").read_text().count(",done,") == 4


def test_a_closed_pipe_ends_the_workers(card):
    class Head(io.StringIO):
        def write(self, text):
            if self.tell():
                raise BrokenPipeError
            return super().write(text)

    before = set(psutil.Process().children())
    with pytest.raises(BrokenPipeError):
        run_survey(card, Toy(), stream=Head(), jobs=2)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formats": "ravn"}, "choose from csv, raven"),
        ({"formats": "audacity"}, "--output"),
        ({"formats": ["csv", "raven"]}, "--output"),
    ],
)
def test_impossible_options_are_refused(card, options, message):
    with pytest.raises(SettingsError, match=message):
        run_survey(card, Toy(), **options)


@pytest.mark.parametrize("name", ["", "mistyped"])
def test_with_no_recordings_nothing_is_written(tmp_path, name):
    with pytest.raises(DataError, match="no recordings"):
        run_survey(tmp_path / name, Toy(), output=tmp_path / "out")
    assert not list(tmp_path.iterdir())
