"""One run of a detector over recordings, to a folder, a stream or a table."""

import logging
import os
import pickle
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TextIO

from birdhmm.audio import find_recordings
from birdhmm.detections import Detector
from birdhmm.errors import DataError, OutputError, SettingsError
from birdhmm.files import PathLike
from birdhmm.parallel import usable_cores
from birdhmm.progress import track
from birdhmm.survey import exports
from birdhmm.survey.cluster import analyse_on_cluster
from birdhmm.survey.formats import FORMATS
from birdhmm.survey.outcome import Outcome, Result, waiting
from birdhmm.survey.pool import analyse_locally
from birdhmm.survey.resume import admit
from birdhmm.survey.store import Store
from birdhmm.survey.summary import Survey
from birdhmm.survey.worker import analyse

logger = logging.getLogger(__name__)


def run_survey(
    paths: PathLike | Iterable[PathLike],
    detector: Detector,
    *,
    output: PathLike | None = None,
    stream: TextIO | None = None,
    formats: str | Iterable[str] = "csv",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Survey:
    """Detect in recordings and folders of them, on `jobs` cores (default: all) or on a cluster.

    With an `output` folder, results are saved there in `formats`, and a later run skips what is
    done. Without one, they are written to `stream` as they come, if one is given.
    """
    wanted = ({formats} if isinstance(formats, str) else set(formats)) or {"csv"}
    if unknown := wanted - FORMATS.keys():
        raise SettingsError(f"no format {min(unknown)!r}; choose from {', '.join(FORMATS)}")
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    recordings = [waiting(path) for path in find_recordings(named)]
    if not any(recording.content for recording in recordings):
        # Before the output folder is touched: a mistyped path must not set its results aside.
        raise DataError(f"no recordings to open at {', '.join(map(str, named))}; check the path")
    run = _Run(detector, jobs or usable_cores(), scheduler)
    if output is None:
        return run.to_stream(recordings, stream, wanted)
    return run.to_folder(recordings, Path(output), wanted)


class _Run:
    def __init__(self, detector: Detector, jobs: int, scheduler: str | None) -> None:
        self._detector = detector
        self._jobs = jobs
        self._scheduler = scheduler
        self._outcomes: list[Outcome] = []
        self._warned: set[str] = set()

    def to_folder(self, recordings: list[Outcome], folder: Path, formats: set[str]) -> Survey:
        with closing(Store(folder)) as store:
            formats = formats | {"csv"} | exports.formats_in(folder, store)
            exports.claim_tables(folder, store, formats)
            recordings = admit(folder, store, recordings, self._detector.identity)
            list(self._in_order(recordings, store, progress=True))
            exports.publish(folder, store, formats)
            others = store.count() - len(recordings)
            identity = store.fact("identity", None)
        already_done = sum(recording.status == "done" for recording in recordings)
        results = partial(_read_back, folder.absolute(), identity, self._outcomes)
        return Survey(tuple(self._outcomes), already_done, folder, others, results)

    def to_stream(
        self, recordings: list[Outcome], stream: TextIO | None, formats: set[str]
    ) -> Survey:
        if len(formats) > 1 or (formats == {"audacity"} and len(recordings) > 1):
            raise SettingsError("that makes several files; name a folder for them with --output")
        store = Store(None)
        progress = not (stream and stream.isatty())  # Rows on the terminal show the progress.
        with closing(self._in_order(recordings, store, progress=progress)) as outcomes:
            if stream is None:
                list(outcomes)
            else:
                for piece in FORMATS[formats.pop()].text(recordings, store.results(outcomes)):
                    stream.write(piece)
                    stream.flush()
        return Survey(tuple(self._outcomes), 0, None, 0, partial(store.results, self._outcomes))

    def _in_order(
        self, recordings: list[Outcome], store: Store, *, progress: bool
    ) -> Generator[Outcome]:
        """Store each result as it finishes; yield it once all before it have finished too."""
        to_do = [recording for recording in recordings if recording.status == "waiting"]
        ready = {outcome.path: outcome for outcome in recordings if outcome.status == "done"}
        with closing(self._analyse(to_do, alone=len(recordings) == 1)) as results:
            for recording in track(recordings, "Detecting") if progress else recordings:
                while recording.path not in ready:
                    result = next(results)
                    store.put(result)
                    ready[result.outcome.path] = result.outcome
                outcome = ready.pop(recording.path)
                for warning in outcome.warnings:
                    if warning not in self._warned:
                        self._warned.add(warning)
                        logger.warning("%s", warning)
                self._outcomes.append(outcome)
                yield outcome

    def _analyse(self, to_do: list[Outcome], *, alone: bool) -> Generator[Result]:
        if self._scheduler:
            yield from analyse_on_cluster(to_do, pickle.dumps(self._detector), self._scheduler)
        elif alone:  # A crash can cost no other file, so save the start of a process.
            yield analyse(to_do[0], self._detector, self._jobs)
        else:
            yield from analyse_locally(to_do, pickle.dumps(self._detector), self._jobs)


def _read_back(folder: Path, identity: object, outcomes: Sequence[Outcome]) -> Iterator[Result]:
    with closing(Store.existing(folder)) as store:
        stored = {(old.path, old.stamp, old.status) for old in store.outcomes()}
        done = [outcome for outcome in outcomes if outcome.status == "done"]
        unchanged = stored.issuperset((new.path, new.stamp, new.status) for new in done)
        if not unchanged or store.fact("identity", None) != identity:
            raise OutputError(f"a later run has replaced these results in {folder}; use its table")
        yield from store.results(done)
