"""The folders of audio that the benchmark runs on, made from real recordings and kept for reuse."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr

from birdhmm.audio import AudioReader, find_recordings
from birdhmm.corpus import Recording
from birdhmm.errors import DataError
from experiments.clips import read_clips, write_manifest
from experiments.staging import decoded, level, save

RATE, TRAINING_RATE = 48_000, 32_000
HOUR_S = 3600
CHORUS_S, CHORUS_VOICES = 120, 6


@dataclass(frozen=True)
class Inputs:
    data: Path
    soundscape: Path | None
    song: Path | None
    work: Path
    scale: float

    def folder(self, name: str) -> Path:
        """Made on first use; it gets its name only once it is whole."""
        recipe = repr((self.data, self.soundscape, self.song, self.scale))
        folder = self.work / f"inputs-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}" / name
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as temporary:
                draft = Path(temporary, name)
                draft.mkdir()
                _RECIPES[name](self, draft)
                draft.rename(folder)
        return folder

    @cached_property
    def clips(self) -> list[Recording]:
        return read_clips(self.data)

    @cached_property
    def field(self) -> np.ndarray:
        if self.soundscape is None:
            raise DataError("these rows need a field recording; name one with --soundscape")
        return decoded(self.soundscape, RATE)

    def song_part(self, part: str) -> Path:
        if self.song is None or not (self.song / part).is_dir():
            raise DataError("these rows need --song, a folder that holds train/ and test/")
        return self.song / part


def duration_s(folder: Path) -> float:
    return sum(soundfile.info(path).duration for path in find_recordings([folder]))


def _loop(path: Path, samples: np.ndarray, rate: int, seconds: float) -> None:
    length = round(seconds * rate)
    with soundfile.SoundFile(path, "w", rate, 1) as file:
        for start in range(0, length, len(samples)):
            file.write(samples[: length - start].clip(-1, 1))


def _soundscape(inputs: Inputs, folder: Path, *, hours: float, suffix: str = "wav") -> None:
    _loop(folder / f"soundscape.{suffix}", inputs.field, RATE, hours * HOUR_S * inputs.scale)


def _chorus(inputs: Inputs, folder: Path) -> None:
    """Several birds at every moment, over a range of 20 dB."""
    random = np.random.default_rng(0)
    chorus = np.zeros(CHORUS_S * RATE, np.float32)
    for _ in range(CHORUS_VOICES):
        start = 0
        while start < len(chorus):
            clip = decoded(random.choice(inputs.clips).path, RATE)[: len(chorus) - start]
            gain = 10 ** random.uniform(-1, 0) / level(clip, RATE)
            chorus[start : start + len(clip)] += gain * clip
            start += len(clip)
    _loop(folder / "chorus.wav", chorus / np.abs(chorus).max(), RATE, HOUR_S * inputs.scale)


def _near_silence(inputs: Inputs, folder: Path) -> None:
    hiss = np.random.default_rng(0).normal(0, 1e-4, 60 * RATE)
    _loop(folder / "silence.wav", hiss, RATE, HOUR_S * inputs.scale)


def _seconds(inputs: Inputs, folder: Path, *, count: int) -> None:
    for number in range(max(round(count * inputs.scale), 1)):
        second = inputs.field.take(np.arange(RATE) + number * (RATE + 1), mode="wrap")
        soundfile.write(folder / f"{number}.wav", second.clip(-1, 1), RATE)


def _copies(inputs: Inputs, folder: Path, *, species: int | None = None) -> None:
    labels = sorted({clip.label for clip in inputs.clips})[:species]
    copies = [
        replace(clip, path=Path(shutil.copyfile(clip.path, folder / f"{i}{clip.path.suffix}")))
        for i, clip in enumerate(inputs.clips)
        if clip.label in labels
    ]
    write_manifest(folder, copies)


def _at_speed(clip: Recording, speed: float, path: Path) -> Recording:
    samples = soxr.resample(decoded(clip.path, TRAINING_RATE), speed, 1)
    return replace(clip, path=save(path, samples, TRAINING_RATE))


def _more_audio(inputs: Inputs, folder: Path, *, hours: float) -> None:
    """The clips over and over, each time at a slightly different speed."""
    random, made, seconds = np.random.default_rng(0), [], 0.0
    for clip in cycle(inputs.clips):
        if seconds >= hours * HOUR_S * inputs.scale and len(made) >= len(inputs.clips):
            break
        made.append(_at_speed(clip, random.uniform(0.95, 1.05), folder / f"{len(made)}.wav"))
        seconds += soundfile.info(made[-1].path).duration
    write_manifest(folder, made)


def _more_species(inputs: Inputs, folder: Path) -> None:
    """Each species at ten speeds, as ten species."""
    made: list[Recording] = []
    for kind, speed in enumerate(np.geomspace(0.8, 1.25, max(round(10 * inputs.scale), 2))):
        for clip in inputs.clips:
            renamed = replace(clip, label=f"{clip.label} {kind}")
            made.append(_at_speed(renamed, speed, folder / f"{len(made)}.wav"))
    write_manifest(folder, made)


def _song(inputs: Inputs, folder: Path, *, part: str) -> None:
    shutil.copytree(inputs.song_part(part), folder, dirs_exist_ok=True)


def _long_song(inputs: Inputs, folder: Path) -> None:
    paths = find_recordings([inputs.song_part("test")])
    rate = AudioReader(paths[0]).rate
    songs = np.concatenate([decoded(path, rate) for path in paths])
    _loop(folder / "song.wav", songs, rate, HOUR_S * inputs.scale)


_RECIPES: dict[str, Callable[[Inputs, Path], None]] = {
    "clips": _copies,
    "five_species": partial(_copies, species=5),
    "tenfold_species": _more_species,
    "clips_1h": partial(_more_audio, hours=1),
    "clips_10h": partial(_more_audio, hours=10),
    "one_clip": lambda inputs, folder: shutil.copy(inputs.clips[0].path, folder),
    "wav_10min": partial(_soundscape, hours=1 / 6),
    "wav_1h": partial(_soundscape, hours=1),
    "wav_10h": partial(_soundscape, hours=10),
    "flac_1h": partial(_soundscape, hours=1, suffix="flac"),
    "mp3_1h": partial(_soundscape, hours=1, suffix="mp3"),
    "chorus_1h": _chorus,
    "silence_1h": _near_silence,
    "files_500": partial(_seconds, count=500),
    "files_5000": partial(_seconds, count=5000),
    "song_train": partial(_song, part="train"),
    "song_test": partial(_song, part="test"),
    "song_1h": _long_song,
}
