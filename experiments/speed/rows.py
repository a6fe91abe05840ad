"""What the benchmark times, and what each time is compared with."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Row:
    name: str
    command: str  # Python's arguments; AUDIO stands for the input folder.
    audio: str | None = None  # The name of that input.
    _: KW_ONLY
    needs: str | None = None  # The row that makes its model or results.
    peer: str | None = None  # The same work by another tool.
    base: str | None = None  # The same work at another size.
    floor: str | None = None  # The same audio, only decoded and transformed.
    target: str | None = None  # A condition on the table's columns.
    once: bool = False  # Too slow to repeat.
    cold: bool = False  # With no compiled code in the cache.


_BIRDHMM, _JOB = "-m birdhmm", "-m experiments.speed.jobs"
_TENFOLD = "times_base_time <= 10"
_TENFOLD_AND_FLAT = f"{_TENFOLD} and times_base_memory <= 1.25"


def _floor(audio: str, *, once: bool = False) -> Row:
    return Row(f"floor-{audio.replace('_', '-')}", f"{_JOB} floor AUDIO", audio, once=once)


def _train(name: str, audio: str, options: str = "", **more: str | bool) -> Row:
    return Row(name, f"{_BIRDHMM} train AUDIO --model {name}.model {options}", audio, **more)


def _use(name: str, audio: str, options: str = "", *, needs: str = "train", **more) -> Row:
    """The command that `name` starts with, given the model that `needs` trained."""
    command = f"{_BIRDHMM} {name.split('-')[0]} AUDIO --model {needs}.model --format csv {options}"
    return Row(name, command, audio, needs=needs, **more)


def _detect(name: str, audio: str, **more: str | bool) -> Row:
    return _use(name, audio, f"--output {name}", **more)


_ROWS = [
    # The headline targets.
    _train("train", "clips", peer="plain-train", floor="floor-clips", target="times_faster >= 5"),
    Row("plain-train", f"{_JOB} plain_train AUDIO plain.pickle", "clips"),
    _use(
        "recognize-folder",
        "clips",
        peer="plain-recognize",
        floor="floor-clips",
        target="times_faster >= 20",
    ),
    Row(
        "plain-recognize",
        f"{_JOB} plain_recognize AUDIO plain.pickle",
        "clips",
        needs="plain-train",
    ),
    _floor("clips"),
    _detect(
        "detect-1h", "wav_1h", peer="birdnet-1h", floor="floor-wav-1h", target="times_faster >= 10"
    ),
    Row("birdnet-1h", f"{_JOB} birdnet AUDIO", "wav_1h"),
    _floor("wav_1h"),
    _use(
        "recognize-one",
        "one_clip",
        peer="plain-imports",
        floor="floor-one-clip",
        target="times_faster >= 1",
    ),
    Row("plain-imports", "-c 'import hmmlearn.hmm, scipy.signal, soundfile'"),
    _floor("one_clip"),
    Row("help", f"{_BIRDHMM} --help", target="seconds < 0.2"),
    # Song.
    _train("train-song", "song_train", "--preset syllables", target="seconds < 15"),
    _use("annotate", "song_test", "--jobs 1", needs="train-song"),
    _use(
        "annotate-1h",
        "song_1h",
        "--jobs 1",
        needs="train-song",
        base="annotate",
        target="times_real_time >= 300",
        once=True,
    ),
    # Other formats, sounds and commands.
    _detect("detect-flac", "flac_1h", floor="floor-flac-1h", once=True),
    _floor("flac_1h", once=True),
    _detect("detect-mp3", "mp3_1h", floor="floor-mp3-1h", once=True),
    _floor("mp3_1h", once=True),
    _detect("detect-chorus", "chorus_1h", floor="floor-wav-1h", once=True),
    _detect("detect-silence", "silence_1h", floor="floor-wav-1h"),
    Row("review", f"{_BIRDHMM} review detect-chorus", needs="detect-chorus", once=True),
    Row("evaluate", f"{_BIRDHMM} evaluate AUDIO", "clips", floor="floor-clips", once=True),
    Row(
        "api-1s-arrays",
        f"{_JOB} arrays AUDIO train.model",
        "wav_10min",
        needs="train",
        floor="floor-wav-10min",
    ),
    _floor("wav_10min"),
    _train("train-first-run", "clips", base="train", cold=True, once=True),
    _use("recognize-first-run", "one_clip", base="recognize-one", cold=True, once=True),
    # Ten times the files.
    _use("recognize-500-files", "files_500"),
    _use(
        "recognize-5000-files",
        "files_5000",
        base="recognize-500-files",
        floor="floor-files-5000",
        target=_TENFOLD,
        once=True,
    ),
    _detect("detect-500-files", "files_500"),
    _detect(
        "detect-5000-files",
        "files_5000",
        base="detect-500-files",
        floor="floor-files-5000",
        target=_TENFOLD,
        once=True,
    ),
    _floor("files_5000", once=True),
    # Ten times the audio.
    _detect(
        "detect-10h",
        "wav_10h",
        base="detect-1h",
        floor="floor-wav-10h",
        target=_TENFOLD_AND_FLAT,
        once=True,
    ),
    _use("recognize-1h", "wav_1h", floor="floor-wav-1h", once=True),
    _use(
        "recognize-10h",
        "wav_10h",
        base="recognize-1h",
        floor="floor-wav-10h",
        target=_TENFOLD_AND_FLAT,
        once=True,
    ),
    _floor("wav_10h", once=True),
    _train("train-1h", "clips_1h", once=True),
    _train(
        "train-10h",
        "clips_10h",
        base="train-1h",
        target=f"{_TENFOLD} and peak_mb < 2000",
        once=True,
    ),
    # Five species, and ten times the species.
    _train("train-5-species", "five_species", base="train", once=True),
    _detect(
        "detect-5-species",
        "wav_1h",
        needs="train-5-species",
        base="detect-1h",
        floor="floor-wav-1h",
        once=True,
    ),
    _train("train-10x-species", "tenfold_species", base="train", target=_TENFOLD, once=True),
    _detect(
        "detect-10x-species",
        "wav_1h",
        needs="train-10x-species",
        base="detect-1h",
        floor="floor-wav-1h",
        target=_TENFOLD,
        once=True,
    ),
]
ROWS = {row.name: row for row in _ROWS}
