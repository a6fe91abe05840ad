import random
from collections import Counter
from pathlib import Path

import pytest

from birdhmm.corpus import Recording
from birdhmm.errors import DataError
from birdhmm.evaluation.clips import clips_of
from birdhmm.evaluation.folds import split, split_by
from birdhmm.span import Span


def recordings(*rows):
    return [
        Recording(Path(f"{i}.wav"), label, group=group or f"own {i}", fold=fold)
        for i, (label, group, fold) in enumerate(rows)
    ]


def test_stated_folds_stand_and_the_train_fold_is_never_tested():
    given = recordings(("a", "", "10"), ("a", "", "2"), ("b", "", "2"), ("b", "", "train"))
    folds = split(given, seed=0)
    assert [(fold.name, list(fold.test)) for fold in folds] == [
        ("2", given[1:3]),
        ("10", given[:1]),
    ]
    assert all(given[3] in fold.train for fold in folds)
    assert split_by(given) == "the manifest's folds"


def test_a_recording_without_a_fold_follows_its_group():
    given = recordings(("a", "g", "1"), ("a", "h", "2"), ("a", "h", None), ("a", "", None))
    first, second = split(given, seed=0)
    assert given[2] in second.test
    assert (given[3] in first.test) != (given[3] in second.test)


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_on_both_sides_and_each_recording_is_tested_once(seed):
    draw = random.Random(seed)
    given = recordings(*((draw.choice("abc"), f"g{draw.randrange(12)}", None) for _ in range(30)))
    folds = split(given, seed=seed)
    for fold in folds:
        assert not {r.group for r in fold.train} & {r.group for r in fold.test}
        assert len(fold.train) + len(fold.test) == len(given)
    assert Counter(r for fold in folds for r in fold.test) == Counter(given)
    assert split_by(given) == "group"


def test_species_are_spread_over_the_folds():
    given = recordings(*[("common", "", None)] * 50, *[("rare", "", None)] * 5)
    for fold in split(given, seed=3):
        assert Counter(r.label for r in fold.test) == {"common": 10, "rare": 1}
    assert split_by(given) == "recording"


def test_a_group_that_the_manifest_splits_is_pointed_out(caplog):
    split(recordings(("a", "outing", "1"), ("a", "outing", "2")), seed=0)
    assert "outing" in caplog.text


@pytest.mark.parametrize(("group", "fold"), [("one", None), ("", "1"), ("", "train")])
def test_data_that_cannot_be_split_is_refused(group, fold):
    with pytest.raises(DataError, match="fold"):
        split(recordings(("a", group, fold), ("b", group, fold)), seed=0)


def test_spans_become_clips_that_stop_short_of_other_species():
    spans = (Span(0.2, 1, "a"), Span(1.25, 2, "b"), Span(20, 21, "b"))
    marked = Recording(Path("x.wav"), None, spans, fully_labelled=True)
    assert [(c.label, c.start_s, c.end_s) for c in clips_of(marked)] == [
        ("a", 0, 1.25),
        ("b", 1, 2.5),
        ("b", 19.5, 21.5),
        ("background", 2.5, 7.5),
    ]
    assert len(clips_of(Recording(Path("x.wav"), None, spans))) == 3
