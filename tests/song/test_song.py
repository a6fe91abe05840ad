"""Songs made of features: each syllable type glides between two points, over unit noise."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from birdhmm.errors import DataError, ModelError
from birdhmm.evaluation.song_errors import song_errors
from birdhmm.song import (
    HOP_S,
    Examples,
    SongModel,
    SyllableSettings,
    cut_examples,
    find_syllables,
    train_song,
)
from birdhmm.span import Span

GLIDES = dict(zip("abcdr", 8 * np.random.default_rng(0).normal(size=(5, 2, 6)), strict=True))
GLIDES["A"] = GLIDES["a"]  # Only its place in the song tells it from a.
FRAMES = {"a": 30, "A": 30, "b": 45, "c": 12, "d": 25, "r": 30}


def sing(seed, text="abbcd" * 6, gaps=(4, 30), margin=300):
    rng = np.random.default_rng(seed)
    parts, spans, frame = [np.zeros((margin, 6))], [], margin
    for label in text:
        length, gap = round(FRAMES[label] * rng.uniform(0.85, 1.15)), rng.integers(*gaps)
        parts += [np.linspace(*GLIDES[label], length), np.zeros((gap, 6))]
        spans.append(Span(round(frame * HOP_S, 6), round((frame + length) * HOP_S, 6), label))
        frame += length + gap
    clean = np.vstack([*parts, parts[0]])
    return (clean + rng.normal(size=clean.shape)).astype(np.float32), spans


def train(recordings, threads=1):
    examples, rng = Examples(), np.random.default_rng(0)
    for features, spans in recordings:
        examples.add(cut_examples([features], spans, rng))
    noises = [piece.frames for piece in examples.gaps.items[:20]]
    return train_song(examples, noises, SyllableSettings(), threads=threads)


def assert_annotates(model, song, frame_error=0.002):
    features, spans = song
    found = list(find_syllables(model, [features]))
    assert [span.label for span in found] == [span.label for span in spans]
    assert song_errors(spans, found, len(features) * HOP_S).frame_error <= frame_error


@pytest.fixture(scope="module")
def songs():
    return [sing(seed) for seed in range(6)]


@pytest.fixture(scope="module")
def model(songs):
    return train(songs)


def test_unseen_song_is_segmented_and_labelled(model):
    assert_annotates(model, sing(100))


def test_an_order_never_heard_is_still_followed(model):
    assert_annotates(model, sing(100, "dcbaadb"))


def test_order_tells_apart_types_that_sound_the_same():
    model = train(sing(seed, "bacA" * 8) for seed in range(6))
    assert_annotates(model, sing(100, "bacA" * 3))


@pytest.mark.parametrize("gaps", [(0, 1), (0, 6)])
def test_touching_syllables_stay_apart_even_of_one_type(gaps):
    model = train(sing(seed, gaps=gaps) for seed in range(6))
    assert_annotates(model, sing(100, gaps=gaps), frame_error=0.02)


def test_features_need_no_standardizing(songs):
    def rescaled(song):
        return np.column_stack([song[0] * 300 + 9000, np.full(len(song[0]), 7.0)]), song[1]

    assert_annotates(train(map(rescaled, songs)), rescaled(sing(100)))


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("frames", [0, 1, 20_000])
def test_silence_and_noise_hold_no_syllables(model, level, frames):
    features = level * np.random.default_rng(0).normal(size=(frames, 6))
    assert list(find_syllables(model, [features])) == []


def test_a_syllable_cut_by_the_end_counts_if_mostly_heard(model):
    features, spans = sing(100, "ab")
    onset, offset = round(spans[1].start_s / HOP_S), round(spans[1].end_s / HOP_S)
    assert len(list(find_syllables(model, [features[: onset + 3]]))) == 1
    assert list(find_syllables(model, [features[: offset - 3]]))[1].label == "b"


def test_long_song_is_whole_for_any_block_size(model):
    features, _ = song = sing(100, "abbcd" * 120)
    assert_annotates(model, song)
    whole = list(find_syllables(model, [features]))
    for size in (3, 777, 4000, 4300):
        blocks = (features[first : first + size] for first in range(0, len(features), size))
        assert list(find_syllables(model, blocks)) == whole


def test_a_long_recording_gives_each_syllable_once_and_no_gap_from_inside_one():
    _, spans = sing(100, "abbcd" * 150)
    numbers = np.arange(round(spans[-1].end_s / HOP_S) + 50.0)[:, None]
    examples = cut_examples(np.array_split(numbers, 7), spans, np.random.default_rng(0))
    bodies = [e.body[:, 0].tolist() for kind in examples.syllables.values() for e in kind.items]
    frames = [list(range(round(s.start_s / HOP_S), round(s.end_s / HOP_S))) for s in spans]
    assert sorted(bodies) == frames
    gaps = np.concatenate([piece.frames for piece in examples.gaps.items])[:, 0]
    assert len(set(gaps)) == len(gaps) and set(gaps).isdisjoint(np.concatenate(frames))


def peak_bytes(job, *arguments):
    tracemalloc.start()
    job(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_does_not_grow_with_the_amount_of_song(model, monkeypatch):
    monkeypatch.setattr("birdhmm.song.examples._GAP_PIECES", 200)
    monkeypatch.setattr("birdhmm.song.examples._EXAMPLES_PER_TYPE", 40)
    features, spans = sing(100, "c" * 40, margin=3000)

    def annotate(repeats):
        return sum(1 for _ in find_syllables(model, (features.copy() for _ in range(repeats))))

    def learn(repeats):
        return train((features.copy(), spans) for _ in range(repeats))

    def cut_one_recording(repeats):
        cut_examples((features.copy() for _ in range(repeats)), spans, np.random.default_rng(0))

    assert peak_bytes(annotate, 8) < 1.2 * peak_bytes(annotate, 2)
    assert peak_bytes(learn, 8) < 1.05 * peak_bytes(learn, 4)
    assert peak_bytes(cut_one_recording, 16) < 1.2 * peak_bytes(cut_one_recording, 6)


UNTIDY = {
    "point": lambda spans: [*spans, Span(0.1, 0.1, "a"), Span(0.2, 0.2, "x")],
    "mark on silence": lambda spans: [*spans, Span(0.1, 0.16, "x"), Span(0.3, 0.31, "b")],
    "wrong label": lambda spans: [replace(spans[0], label="x"), *spans[1:]],
    "phrase mark": lambda spans: [*spans, Span(spans[0].start_s, spans[4].end_s, "motif")],
    "mark in a syllable": lambda spans: [*spans, Span(0.61, 0.63, "x")],
    "repeated and unsorted": lambda spans: spans[::-1] + spans,
    "overlapping": lambda spans: [replace(spans[0], end_s=spans[1].start_s + 0.004), *spans[1:]],
    "outside": lambda spans: [*spans, Span(-0.1, 0.0, "a"), Span(99, 99.1, "a")],
    "song with no labels": lambda spans: [],
}


@pytest.mark.parametrize("untidy", UNTIDY.values(), ids=UNTIDY)
def test_untidy_labels_do_not_spoil_common_types(songs, untidy):
    (features, spans), *others = songs
    model = train([(features, untidy(spans)), *others])
    assert set(model.labels) <= set("abcdx")
    assert_annotates(model, sing(100, margin=5000))


def test_marks_that_are_left_out_are_reported(songs, caplog):
    features, spans = songs[0]
    train([(features, UNTIDY["point"](spans))])
    assert "left out" in caplog.text
    assert caplog.text.strip().endswith("2")


def test_a_type_seen_twice_is_learnt(songs):
    assert_annotates(train([*songs, sing(50, "abrcdr")]), sing(100, "abbcdrab"), frame_error=0.01)


def test_one_labelled_syllable_is_enough_to_train():
    assert_annotates(train([sing(0, "a")]), sing(100, "aa"), frame_error=0.01)


def test_unmarked_cage_noise_is_learnt_as_gap(songs):
    def rattle(seed):
        rng = np.random.default_rng(seed)
        return rng.normal(size=(3000, 6)) * rng.choice([1, 8], 100).repeat(30)[:, None]

    model = train([*songs, (rattle(0), [])])
    assert list(find_syllables(model, [rattle(1)])) == []
    assert_annotates(model, sing(100))


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([], "no syllables"),
        ([Span(i / 2, (i + 1) / 2, "a") for i in range(8)], "cover everything"),
    ],
)
def test_labels_that_cannot_train_are_refused(spans, message):
    with pytest.raises(DataError, match=message):
        train([(np.zeros((2000, 6)), spans)])


def test_threads_do_not_change_the_model(songs, model):
    np.testing.assert_equal(train(songs, threads=3).to_arrays(), model.to_arrays())


def test_a_model_survives_a_file(model, tmp_path):
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        loaded = SongModel.from_arrays(arrays, model.labels)
    features, _ = sing(100)
    assert list(find_syllables(loaded, [features])) == list(find_syllables(model, [features]))


def test_any_damaged_array_is_refused(model):
    arrays = model.to_arrays()
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        for damaged in ({}, {name: array * np.nan}, {name: np.ones(2)}, {name: np.array("text")}):
            with pytest.raises(ModelError):
                SongModel.from_arrays(others | damaged, model.labels)
    with pytest.raises(ModelError):
        SongModel.from_arrays(arrays, model.labels[1:])
