import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from birdhmm.errors import BirdhmmError, SettingsError
from birdhmm.survey import FORMATS, cluster, run_survey
from tests.survey.toys import Toy, held_at, record, result_files, start_python, wait_for

pytest.importorskip("distributed")


@pytest.fixture
def dask(tmp_path, monkeypatch):
    """A scheduler's address and its processes, all on loopback."""
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "2s")
    file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--scheduler-file", str(file), "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--no-nanny", "--nthreads", "1"]
    processes = [
        start_python("-m", "dask", *role, *shared, stderr=subprocess.DEVNULL)
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_result(card, tmp_path, dask):
    address, (scheduler, *workers) = dask
    gate, never = tmp_path / "gate", tmp_path / "never"
    for number in range(8):
        record(card / f"held{number}.wav", number, gate=str(gate))
    record(card / "crash.wav", crash=True)
    with ThreadPoolExecutor(1) as executor:
        options = {"output": "out", "formats": FORMATS, "scheduler": address}
        running = executor.submit(run_survey, card, Toy(), **options)
        wait_for(lambda: {parent for _, parent in held_at(gate)} == {w.pid for w in workers})
        workers[0].kill()
        gate.touch()
        survey = running.result(60)
        assert (survey.done, [o.path.name for o in survey.failed]) == (11, ["crash.wav"])
        run_survey(card, Toy(), output="local", formats=FORMATS)
        assert result_files(Path("out")) == result_files(Path("local"))
        wait_for(lambda: not psutil.Process(workers[1].pid).children())

        record(card / "late.wav", gate=str(never))
        running = executor.submit(run_survey, card, Toy(), **options)
        wait_for(lambda: held_at(never))
        scheduler.kill()
        with pytest.raises(BirdhmmError, match="lost the scheduler"):
            running.result(60)


def test_no_scheduler_gets_one_line(card, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SettingsError, match="no dask scheduler answers"):
            run_survey(card, Toy(), scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
