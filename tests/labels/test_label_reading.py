import numpy as np
import pytest
import scipy.io

from birdhmm.errors import DataError
from birdhmm.labels import read_labels_by_recording
from birdhmm.span import Span
from tests.labels.flat import read_labels

RAVEN = "Selection|View|Channel|Begin Time (s)|End Time (s)|Low Freq (Hz)|High Freq (Hz)"


@pytest.fixture
def file(tmp_path):
    def write(text, name="a.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.replace("|", "\t").encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "0.5|1.25|NA\n2|3|01\n",
        "\ufeff0,5|1,25|NA\r\n\r\n2|3|01|\r\n",
        "0.5 1.25  NA\n2 3 01",
        "0.5,1.25,NA\n2,3,01\n",
        "onset_s,offset_s,label\n0.5,1.25,NA\n2,3,01\n",
        "Bird 7;;\n\n Label ;ONSET;Offset\nNA;0,5;1,25\n;;\n01;2;3\n",
        ',onset_ms,offset_ms,label\r0,500,1250,"NA"\r1,2000,3000,01',
        "Start (s),End (s),Call,Notes\n0.5,1.25,NA,faint\n2,3,01\n",
    ],
)
def test_labels_as_people_save_them(file, text):
    assert read_labels(file(text)) == [Span(0.5, 1.25, "NA"), Span(2, 3, "01")]


def test_audacity_mixes_points_boxes_and_blank_labels(file):
    assert read_labels(file("1|1|a\n2|3\n\\|100|-1\n4|5|b c\n\\|2000,5|3000\n")) == [
        Span(1, 1, "a"),
        Span(2, 3, "", 100, None),
        Span(4, 5, "b c", 2000.5, 3000),
    ]


def test_raven_lists_a_selection_once_per_view_and_channel(file):
    rows = [
        "1|Waveform 1|1|1|2|0|24000|a",
        "1|Spectrogram 1|1|1|2|500|900|a",
        "1|Spectrogram 1|2|1|2|500|900|a",
        "2|Waveform 1|2|3|4|0|24000|b",
    ]
    assert read_labels(file("\n".join([RAVEN + "|Species", *rows]))) == [
        Span(1, 2, "a", 500, 900),
        Span(3, 4, "b", channel=2),
    ]


def test_a_lone_quote_in_a_raven_note_swallows_nothing(file):
    text = f'{RAVEN}|Species|Notes\n1|S|1|1|2|5|900|a|"chip\n2|S|1|3|4|5|900|b|loud"\n'
    assert [span.label for span in read_labels(file(text))] == ["a", "b"]


def test_nocall_means_nothing_in_that_recording(file):
    header = f"{RAVEN}|Common Name|Species Code|Confidence|Begin Path|File Offset (s)"
    text = f"{header}\n1|Spectrogram 1|1|0|3|0|15000|nocall|nocall|1.0|x/a.wav|0\n"
    assert read_labels_by_recording(file(text)) == {"x/a.wav": []}


def test_an_ambiguous_label_column_is_listed_and_can_be_picked(file):
    path = file(f"{RAVEN}|Peak Freq (Hz)|Bird|Sound\n1|S|1|1|2|5|900|600|a|song\n")
    with pytest.raises(DataError, match="'Bird', 'Sound' with --label-column"):
        read_labels(path)
    with pytest.raises(DataError, match="no column 'Brid'"):
        read_labels(path, column="Brid")
    assert read_labels(path, column="sound")[0].label == "song"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1|2|a\n\n3|x|b", "line 3: the end time is 'x'"),
        ("2|1|a", "line 1: .*before its start"),
        ("1|2|a\n1|1e999|a", "line 2"),
        ("0,5,1,2,a", "line 1: expected start, end and label"),
        ("onset;offset;label\n999.5;1,002;a", "line 2: .*commas and dots"),
        ("onset,offset,label\n0,5,1,2,a", "line 2: more cells"),
        ('onset,offset,label\n1,2,"a\n3,4,b', "line 2: a quote"),
        ("onset,offset,label,label\n1,2,a,b", "two columns"),
        (f"{RAVEN}\n1|S|1|1|2|2,500|7,500", "line 2: .*thousands or decimals"),
        (f"{RAVEN}\n1|S|1|1|2|900|500", "line 2: .*swap"),
        (f"{RAVEN}|Begin File\n1|S|1|1|2|5|9|a.wav\n2|S|1|61|62|5|9|b.wav", "File Offset"),
        ("Field notes", "not a label file"),
    ],
)
def test_faults_are_named_with_their_line(file, text, message):
    with pytest.raises(DataError, match=r"a\.txt.*" + message):
        read_labels(file(text))


def test_only_filled_rows_count_towards_the_limit(file):
    with pytest.raises(DataError, match="limit of 500,000 rows"):
        read_labels(file("1|2\n" * 500_001))
    assert read_labels(file("1,2,a" + "\n" * 500_001)) == [Span(1, 2, "a")]


def test_other_encodings_are_refused_only_where_they_matter(file):
    text = "onset,offset,label,notes\n1,2,{},Müller"
    assert read_labels(file(text.format("a"), encoding="cp1252")) == [Span(1, 2, "a")]
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(DataError, match="UTF-8"):
            read_labels(file(text.format("Mönch"), encoding=encoding))


@pytest.mark.parametrize("labels", ["", "a", "a-0A"])
def test_notmat(tmp_path, labels):
    onsets = 1000.0 * np.arange(len(labels))[:, None]
    path = tmp_path / "a.cbin.not.mat"
    scipy.io.savemat(path, {"onsets": onsets, "offsets": onsets + 500, "labels": labels})
    assert read_labels(path) == [Span(i, i + 0.5, label) for i, label in enumerate(labels)]


@pytest.mark.parametrize("name", ["a.TextGrid", "a.cbin.not.mat"])
def test_a_broken_research_format_gets_one_line(file, name):
    with pytest.raises(DataError, match=name):
        read_labels(file("nonsense", name))


REAL_SAMPLES = {
    "audacity/405*": (61, 0.0, "SIL"),
    "audacity/label.txt": (18, 0.5622, "1"),
    "audacity/spinetail.txt": (18, 0.1014, "SP"),
    "csv/CHE_02.csv": (5, 1.4927, "POS"),
    "csv/soundscape*": (33, 0.0, "Poecile atricapillus"),
    "notmat/*": (78, 1.2778, "i"),
    "raven/16989*": (5, 1.1003, "GWWA_song"),
    "raven/Example*": (1, 358.7027, ""),
    "raven/Long*": (13, 0.0, "woth"),
    "raven/MSD*": (10, 1.8976, "WOTH"),
    "raven/Recording*": (6, 154.3878, "EATO"),
    "raven/raven_with*": (1, 1.8976, "CSWA"),
    "raven/soundscape*": (25, 0.0, "Black-capped Chickadee"),
    "textgrid/*utf16*": (15, 0.0683, "ð"),
    "textgrid/*utf8*": (15, 0.0683, "ð"),
}


@pytest.mark.parametrize("pattern", REAL_SAMPLES)
def test_real_samples(real_data, pattern):
    (path,) = (real_data / "formats").glob(pattern)
    spans = read_labels(path)
    assert (len(spans), round(spans[0].start_s, 4), spans[0].label) == REAL_SAMPLES[pattern]


def test_real_empty_multi_file_and_multi_tier_samples(real_data):
    folder = real_data / "formats"
    assert read_labels(folder / "raven/EmptyExample.Table.1.selections.txt") == []
    assert read_labels_by_recording(folder / "raven/two-views-two-files.selections.txt") == {
        r"D:\survey\a.wav": [Span(1.2, 1.65, "Parus major", 2200, 8600, channel=1)],
        r"D:\survey\b.wav": [Span(2.5, 3.1, "Turdus merula", 1500, 4000, channel=1)],
    }
    grid = folder / "textgrid/AVO-maea-basic.TextGrid"
    with pytest.raises(DataError, match="'Samoan', 'Gloss' with --label-column"):
        read_labels(grid)
    assert read_labels(grid, column="samoan") != read_labels(grid, column="Gloss")
