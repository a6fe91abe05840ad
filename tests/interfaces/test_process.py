"""What only a process of its own can show: imports, pipes and signals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from birdhmm.cli.program import program
from birdhmm.model.settings import PRESETS
from birdhmm.survey import FORMATS

BIRDHMM = [sys.executable, "-m", "birdhmm"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and signals")


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", *BIRDHMM[1:], *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_commands_import_only_what_they_need():
    assert "click" in (modules := imported("--help")) and "numpy" not in modules
    heavy = {"pandas", "matplotlib", "rich.console", "scipy.signal", "sklearn", "librosa"}
    assert not heavy & imported("recognize", "unseen/cooer.wav")


def test_help_names_every_preset_and_format(cli):
    assert all(name in cli("train", "--help").out for name in (*PRESETS, "syllables"))
    assert all(name in cli("detect", "-h").out for name in FORMATS)


def test_the_reference_names_every_command_and_option():
    text = (Path(__file__).parents[2] / "docs/reference.md").read_text(encoding="utf-8")
    for name, command in program.commands.items():
        assert f"birdhmm {name}" in text
        options = [option for parameter in command.params for option in parameter.opts]
        assert [option for option in options if option[0] == "-" and option not in text] == []


@pytest.mark.parametrize(
    "arguments", [("recognize", "unseen"), ("train", "--model", "new.model", "--mixtures", "1")]
)
def test_a_closed_pipe_ends_quietly_and_loses_no_model(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*BIRDHMM, *arguments], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
    assert Path("new.model").exists() == ("train" in arguments)


@linux_only
def test_a_full_disk_on_standard_output_is_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*BIRDHMM, "info"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "error: cannot write to standard output: No space left on device\n"


@linux_only
def test_file_names_are_printed_byte_for_byte_in_any_locale():
    names = [b"caf\xe9.wav", "鳥.wav".encode()]
    for name, source in zip(names, ("cooer", "triller"), strict=True):
        Path(f"unseen/{source}.wav").rename(os.fsdecode(name))
    command = [*BIRDHMM, "recognize", *names, "--format", "csv", "--top", "1"]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert [line.split(b",")[0] for line in out.splitlines()[1:]] == names


@linux_only
def test_ctrl_c_stops_without_a_traceback():
    for number in range(3000):  # More than fits in the pipe, so it cannot finish first.
        os.link("unseen/wind.wav", f"unseen/{number}.wav")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*BIRDHMM, "recognize", "unseen"], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err.strip()) == (130, b"Stopped.")


@linux_only
def test_results_reach_their_file_while_a_progress_bar_is_on_the_terminal():
    screen, terminal = os.openpty()
    command = [*BIRDHMM, "recognize", "unseen", "--format", "csv", "--top", "1"]
    out = subprocess.check_output(command, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    assert b"Recognizing" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert len(out.splitlines()) == 6
