"""Timed work that is no birdhmm command: `python -m experiments.speed.jobs JOB ARGUMENT...`.

Each job imports only what it needs, since its start-up is part of its time.
"""

import gc
import os
import pickle
import sys
from pathlib import Path


def floor(folder: str) -> None:
    """Only decode, resample and take one mel spectrogram, on every core."""
    # Start and end as cheaply as the birdhmm command does, or this would be no floor.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.disable()
    from birdhmm.audio import AudioReader, find_recordings
    from birdhmm.frontend.chunks import chunks
    from birdhmm.frontend.spectrum import mel_power
    from birdhmm.model.settings import PRESETS
    from birdhmm.parallel import ordered_map, usable_cores

    analysis, paths = PRESETS["birds"].analysis, find_recordings([folder])
    threads_each = max(usable_cores() // len(paths), 1)

    def frames(path: Path) -> int:
        parts = chunks(AudioReader(path, analysis.rate).blocks(), size=10 * analysis.rate, halo=0)
        spectra = ordered_map(lambda part: mel_power(part.samples, analysis), parts, threads_each)
        return sum(map(len, spectra))

    print(sum(ordered_map(frames, paths, usable_cores() // threads_each)))
    gc.freeze()


def birdnet(folder: str) -> None:
    """A one-thread network per core, which is far faster than one network on all the cores."""
    from concurrent.futures import ThreadPoolExecutor

    import soundfile
    from joblib import cpu_count

    from experiments.peers.birdnet import WINDOW, Network

    [path] = Path(folder).iterdir()
    cores = cpu_count()
    share = -(-soundfile.info(path).frames // (WINDOW * cores)) * WINDOW

    def analyse(core: int) -> int:
        windows = soundfile.blocks(
            path, WINDOW, start=core * share, stop=(core + 1) * share, dtype="float32", fill_value=0
        )
        return len(Network().logits(windows))

    with ThreadPoolExecutor(cores) as pool:
        print(sum(pool.map(analyse, range(cores))))


def plain_train(folder: str, model: str) -> None:
    import csv

    from experiments.peers.plain_stack import train

    with Path(folder, "manifest.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    models = train([Path(folder, row["path"]) for row in rows], [row["label"] for row in rows])
    Path(model).write_bytes(pickle.dumps(models))


def plain_recognize(folder: str, model: str) -> None:
    from experiments.peers.plain_stack import recognize

    paths = [path for path in Path(folder).iterdir() if path.suffix != ".csv"]
    print(*recognize(pickle.loads(Path(model).read_bytes()), paths), sep="\n")


def arrays(folder: str, model_path: str) -> None:
    """One call of the Python API for each second of the recording."""
    import soundfile

    import birdhmm

    [path] = Path(folder).iterdir()
    model, rate = birdhmm.load(model_path), soundfile.info(path).samplerate
    for second in soundfile.blocks(path, rate, dtype="float32"):
        model.recognize(second, rate=rate)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (floor, birdnet, plain_train, plain_recognize, arrays)}
    jobs[sys.argv[1]](*sys.argv[2:])
