import random

import crowsetta
import pytest

from birdhmm.labels import audacity, raven, read_labels_by_recording, textgrid
from birdhmm.span import Span
from tests.labels.flat import read_labels

LABELS = ["a", "A", "-", "01", "NA", "=1+1", "'=x", 'say "hi"', '"', "a,b;c", "鳥", "<b>", "\\"]
SPANS = [
    Span(0.5, 1.25, "Parus major", 2500, 7500, 0.9, 1),
    Span(2, 3.000125, "Pica pica", 800, 6000, 0.5, 1),
]
TIMES = [(span.start_s, span.end_s, span.label) for span in SPANS]


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def random_spans(seed, **more):
    rng = random.Random(seed)
    edges = sorted(rng.sample(range(10**10), 2 * rng.randrange(12)))
    return [
        Span(start / 1e6, end / 1e6, rng.choice(LABELS), **more)
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "write", "more"),
    [
        ("a.txt", audacity.format_labels, {}),
        ("a.txt", audacity.format_labels, {"low_hz": 0.0, "high_hz": 950.5}),
        ("a.txt", raven.format_table, {"low_hz": 1, "high_hz": 2, "confidence": 0.5, "channel": 2}),
        ("a.TextGrid", textgrid.format_textgrid, {}),
    ],
)
def test_round_trip(tmp_path, name, write, more):
    for seed in range(40):
        spans = random_spans(seed, **more)
        assert read_labels(saved(tmp_path / name, write(spans))) == spans


def test_crowsetta_reads_raven(tmp_path):
    path = saved(tmp_path / "a.txt", raven.format_table(SPANS))
    boxes = crowsetta.formats.bbox.Raven.from_file(path).to_bbox()
    assert [(box.onset, box.offset, box.label) for box in boxes] == TIMES
    assert [(box.low_freq, box.high_freq) for box in boxes] == [(2500, 7500), (800, 6000)]


def test_a_multi_file_table_has_both_kinds_of_time(tmp_path):
    a, b, c = (tmp_path / name for name in ("a.wav", "b.wav", "c.wav"))
    pieces = raven.multi_file_table([(a, 60.5, SPANS[:1]), (b, 10, []), (c, 9, SPANS[1:])])
    path = saved(tmp_path / "all.txt", "".join(pieces))
    boxes = crowsetta.formats.bbox.Raven.from_file(path).to_bbox()
    assert [box.onset for box in boxes] == [0.5, 72.5]
    assert read_labels_by_recording(path) == {str(a): SPANS[:1], str(c): SPANS[1:]}


def test_crowsetta_reads_audacity_with_and_without_frequencies(tmp_path):
    path = saved(tmp_path / "a.txt", audacity.format_labels(SPANS))
    boxes = crowsetta.formats.bbox.AudBBox.from_file(path).to_bbox()
    assert [(box.onset, box.offset, box.label) for box in boxes] == TIMES
    saved(path, audacity.format_labels(Span(*times) for times in TIMES))
    segments = crowsetta.formats.seq.AudSeq.from_file(path).to_seq(round_times=False).segments
    assert [(s.onset_s, s.offset_s, s.label) for s in segments] == TIMES


def test_a_textgrid_has_no_gaps_or_overlaps(tmp_path):
    text = textgrid.format_textgrid([Span(1, 2.01, "a"), Span(2, 3, "b")], 5)
    path = saved(tmp_path / "a.TextGrid", text)
    (tier,) = crowsetta.formats.seq.TextGrid.from_file(path, keep_empty=True).tiers
    found = [(interval.xmin, interval.xmax, interval.text) for interval in tier.intervals]
    assert found == [(0, 1, ""), (1, 2.01, "a"), (2.01, 3, "b"), (3, 5, "")]


@pytest.mark.parametrize("write", [raven.format_table, audacity.format_labels])
def test_a_label_cannot_add_cells_rows_or_formulas(write):
    text = write([Span(1, 2, "=a\t=b\n=c")])
    assert text == write([Span(1, 2, "x")]).replace("x", "'=a =b =c")
