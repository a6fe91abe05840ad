from pathlib import Path

import numpy as np
import pytest
import soundfile

from birdhmm.corpus import Recording, check_spans, read_corpus
from birdhmm.corpus.recording import marked_channel
from birdhmm.errors import DataError
from birdhmm.span import Span

RAVEN = "Selection\tBegin Time (s)\tEnd Time (s)"
MARKS = "path,label,start_s,end_s,low_hz,high_hz,verdict\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def audio(*names):
    """Nothing is decoded, so any distinct bytes will do."""
    for name in names:
        write(name, name)


def contents(corpus):
    return {
        r.path.as_posix(): r.label or [span.label for span in r.spans] for r in corpus.recordings
    }


def test_species_folders_as_xcapi_and_birdnet_name_them(caplog):
    expected = {
        "data/Parus_major/1.mp3": "Parus major",
        "data/Parus_major/song/2.WAV": "Parus major",
        "data/Pica pica_Eurasian Magpie/1.mp3": "Pica pica",
        "data/noise/1.wav": "noise",
    }
    audio(*expected, "data/noise/._1.wav")
    write("data/metadata.csv", "id,gen,sp,file,file-name,length,time\n1,Parus,major,x,1.mp3,0:05,9")
    write("data/CONFIG.TXT", "Gain : Medium")
    write("data/noise/1.txt", "Recorded by the road")
    corpus = read_corpus(["data"])
    assert contents(corpus) == expected
    assert len({recording.group for recording in corpus.recordings}) == 4
    assert (corpus.problems, caplog.messages) == ((), [])


def test_an_empty_species_folder_is_refused():
    audio("data/a/1.wav", "data/Pica pica/.DS_Store")
    with pytest.raises(DataError, match="Pica pica: no recordings"):
        read_corpus(["data"])


def test_other_folders_without_audio_and_a_loose_recording_are_reported(caplog):
    audio("data/a/1.wav", "data/loose.wav", "data/plots/a.png")
    Path("data/noise").mkdir()
    noise, plots = read_corpus(["data"]).problems
    assert "noise" in noise and "plots" in plots
    assert "loose.wav" in caplog.text


@pytest.mark.parametrize("source", ["missing", "data", "data/1.wav", "notes.txt"])
def test_a_source_with_nothing_to_learn_is_refused(source):
    audio("data/1.wav", "notes.txt")
    with pytest.raises(DataError, match=Path(source).name):
        read_corpus([source])


@pytest.mark.parametrize(
    "text",
    [
        "path,label,fold,group\nx/1.wav,Parus major,1,g\n2.wav,NA,train,01\n",
        "\ufeffMy birds;;\r\n\r\n Path ;LABEL;Fold;Group;Notes\r\n"
        'x\\1.wav;Parus_major;1,0;g;"a;\nb"\r\n;;;\r\n2.wav; NA ;Train;01\r\n',
        "species\tfile\tgroup\tfold\nParus major\tx/1.wav\tg\t1\nNA\t2.wav\t01\ttrain",
    ],
)
def test_manifests_as_people_save_them(text, caplog):
    write("lists/m.csv", text)
    assert read_corpus(["lists/m.csv"]).recordings == (
        Recording(Path("lists/x/1.wav"), "Parus major", group="g", fold="1"),
        Recording(Path("lists/2.wav"), "NA", group="01", fold="train"),
    )
    assert caplog.messages == []


def test_manifest_slips_are_pointed_out(caplog):
    write("m.csv", "path,label,gruop\n1.wav,Parus major,a\n2.wav,Parus mjaor,a\n3.wav,,a\n")
    (problem,) = read_corpus(["m.csv"]).problems
    assert "m.csv, line 4" in problem
    assert "did you mean 'group'" in caplog.text
    assert "Parus mjaor" in caplog.text
    write("m.csv", "path,lable\n1.wav,a\n")
    with pytest.raises(DataError, match="'lable' with --label-column"):
        read_corpus(["m.csv"])


def test_a_folder_uses_its_manifest_and_the_recordings_added_since(caplog):
    audio("data/a/1.wav", "data/a/new.wav", "data/b/new.wav")
    write("data/manifest.csv", "path,label,fold,group\na/1.wav,a,2,g\n")
    corpus = read_corpus(["data"])
    assert contents(corpus) == {"data/a/1.wav": "a", "data/a/new.wav": "a", "data/b/new.wav": "b"}
    assert (corpus.recordings[0].group, corpus.recordings[0].fold) == ("g", "2")
    assert "new.wav" in caplog.text


def test_folders_that_a_manifest_does_not_follow_are_not_species(caplog):
    audio("data/audio/1.wav", "data/audio/new.wav")
    write("data/manifest.csv", "path,label\naudio/1.wav,a\n")
    assert contents(read_corpus(["data"])) == {"data/audio/1.wav": "a"}
    assert "new.wav" in caplog.text


def test_recordings_beside_label_files(caplog):
    audio("data/a.wav", "data/a.2.wav", "data/B.WAV", "data/quiet.wav", "data/todo.wav")
    audio("data/noise/1.wav", "data/later/1.wav")
    write("data/a.Table.1.selections.txt", f"{RAVEN}\tSpecies\n1\t1\t2\tx\n")
    write("data/a.Table.2.selections.txt", f"{RAVEN}\tSpecies\n1\t1\t2\tx\n2\t3\t4\ty\n")
    write("data/a.2.txt", "1\t2\tz\n3\t3\tpoint\n4\t5\n")
    write("data/b_labels.csv", "onset,offset,label\n1,2,x\n")
    write("data/quiet.txt", "")
    corpus = read_corpus(["data"])
    assert contents(corpus) == {
        "data/a.wav": ["x", "y"],
        "data/a.2.wav": ["z"],
        "data/B.WAV": ["x"],
        "data/quiet.wav": [],
        "data/noise/1.wav": "noise",
    }
    assert all(r.fully_labelled == (r.label is None) for r in corpus.recordings)
    assert "todo.wav" in caplog.text
    assert "a.2.txt" in caplog.text
    assert corpus.problems == ()


def test_site_folders_are_not_species():
    audio("data/north/1.wav", "data/north/2.wav", "data/south/1.wav")
    write("data/north/1.txt", "1\t2\tx\n")
    assert contents(read_corpus(["data"])) == {"data/north/1.wav": ["x"]}


def test_marks_with_no_label_take_their_species_folder():
    audio("data/x/1.wav", "data/x/clip.wav", "data/y/1.wav")
    write("data/x/1.Table.1.selections.txt", f"{RAVEN}\n1\t1\t2\n")
    assert contents(read_corpus(["data"])) == {
        "data/x/1.wav": ["x"],
        "data/x/clip.wav": "x",
        "data/y/1.wav": "y",
    }
    with pytest.raises(DataError, match="--label-column"):
        read_corpus(["data/x"])


def test_a_bad_label_file_costs_its_recording_only():
    audio("data/1.wav", "data/2.wav", "data/3.wav")
    for name, text in {"1": "1\t2\tx", "2": "2\t1\tx", "3": "?", "lost": "1\t2\tx"}.items():
        write(f"data/{name}.txt", text)
    corpus = read_corpus(["data"])
    assert contents(corpus) == {"data/1.wav": ["x"]}
    assert len(corpus.problems) == 3


def test_labels_in_utf16_are_not_passed_over_in_a_species_folder():
    audio("data/x/1.wav", "data/x/2.wav", "data/y/1.wav", "data/z/1.wav")
    Path("data/x/1.txt").write_text("1\t2\tx\n", encoding="utf-16")
    corpus = read_corpus(["data"])
    assert sorted(contents(corpus)) == ["data/x/2.wav", "data/y/1.wav", "data/z/1.wav"]
    assert "1.txt: not UTF-8" in corpus.problems[0]


@pytest.mark.parametrize("source", ["data", "data/all.txt"])
def test_a_multi_file_table_finds_recordings_from_another_computer(source):
    audio("data/north/1.wav", "data/south/1.wav")
    rows = ["1\t1\t2\tD:\\north\\1.wav\t1\tx", "2\t63\t64\tD:\\south\\1.wav\t3\ty"]
    rows += ["3\t130\t131\tD:\\west\\1.wav\t10\ty"]
    write("data/all.txt", "\n".join([f"{RAVEN}\tBegin Path\tFile Offset (s)\tSpecies", *rows]))
    corpus = read_corpus([source])
    assert contents(corpus) == {"data/north/1.wav": ["x"], "data/south/1.wav": ["y"]}
    assert corpus.recordings[1].spans == (Span(3, 4, "y"),)
    assert len(corpus.problems) == 1


def test_labels_may_have_a_folder_of_their_own():
    audio("data/audio/1.wav")
    write("data/labels/1.txt", "1\t2\tx\n")
    corpus = read_corpus(["data"])
    assert (contents(corpus), corpus.problems) == ({"data/audio/1.wav": ["x"]}, ())


def test_results_and_marks_inside_the_folder_are_not_taken_for_labels():
    audio("data/1.wav", "data/2.wav")
    write("data/1.txt", "1\t2\tx\n")
    write("data/out/1.txt", "5\t6\tguess\n")
    write("data/out/detections.csv", "file,start_s,end_s,species,confidence\n2.wav,1,2,y,0.9\n")
    write("data/marks.csv", MARKS + "2.wav,y,1,2,,,wrong\n")
    assert contents(read_corpus(["data"])) == {"data/1.wav": ["x"]}


def test_review_marks_join_the_labels_that_are_there():
    audio("data/1.wav", "new.wav")
    write("data/1.txt", "1\t2\tx\n5\t6\tx\n")
    rows = ["1.02,2,,,right", "3,4,500,900,Right", "5,6,,,wrong", "7,8,,,"]
    rows = [f"{Path('data/1.wav').absolute()},x,{row}" for row in rows] + ["new.wav,x,1,2,,,wrong"]
    write("marks.csv", MARKS + "\n".join(rows))
    old, new = read_corpus(["data", "marks.csv"]).recordings
    assert old.spans == (Span(1, 2, "x"), Span(3, 4, "x", 500, 900))
    assert (old.counter_examples, old.fully_labelled) == ((Span(5, 6, "x"),), True)
    assert (new.spans, new.counter_examples, new.fully_labelled) == ((), (Span(1, 2, "x"),), False)


def test_a_source_with_no_rows_does_not_stop_the_others():
    audio("data/x/1.wav")
    write("marks.csv", MARKS)
    corpus = read_corpus(["data", "marks.csv"])
    assert contents(corpus) == {"data/x/1.wav": "x"}
    assert "marks.csv" in corpus.problems[0]


def test_an_unknown_verdict_is_refused():
    write("marks.csv", MARKS + "1.wav,x,1,2,,,maybe\n")
    with pytest.raises(DataError, match=r"line 2: .*right or wrong"):
        read_corpus(["marks.csv"])


def test_repeats_and_copies_share_a_group_and_a_fold(caplog):
    for name, text in {"1": "same", "copy": "same", "2": "size", "3": "other"}.items():
        write(f"{name}.wav", text)
    rows = ["1.wav,a,1,g", "copy.wav,b,2,h", "2.wav,a,2,h", "3.wav,a,3,i", "./3.wav,a,train,j"]
    write("m.csv", "\n".join(["path,label,fold,group", *rows]))
    found = [(r.path.stem, r.fold, r.group) for r in read_corpus(["m.csv"]).recordings]
    assert found == [("1", "1", "g"), ("copy", "1", "g"), ("2", "2", "g"), ("3", "train", "i")]
    assert "copy.wav" in caplog.text
    assert "3.wav is listed 2 times" in caplog.text


def test_a_recording_and_its_conversion_share_a_group():
    audio("data/a/1.mp3", "data/a/1.wav", "data/b/1.wav")
    first, converted, other = (r.group for r in read_corpus(["data"]).recordings)
    assert first == converted != other


def test_a_manifest_of_spans_keeps_its_folds_whatever_heads_its_paths():
    write("m.csv", "filename,label,start_s,end_s,fold,group\n1.wav,a,1,2,3,g\n")
    (recording,) = read_corpus(["m.csv"]).recordings
    assert (recording.fold, recording.group, recording.spans) == ("3", "g", (Span(1, 2, "a"),))


def test_a_manifest_under_another_name_is_pointed_out(caplog):
    audio("data/north/1.wav", "data/south/1.wav")
    write("data/labels.csv", "file,species\nnorth/1.wav,a\nsouth/1.wav,b\n")
    read_corpus(["data"])
    assert "labels.csv: not used" in caplog.text


def labels_read(labels, **options):
    write("m.csv", "path,label\n" + "\n".join(f"{i}.wav,{x}" for i, x in enumerate(labels)))
    return [recording.label for recording in read_corpus(["m.csv"], **options).recordings]


def test_spellings_merge_but_kinds_of_sound_do_not():
    assert set(labels_read(["parus major", "Parus_major", "Parus major_Great Tit"])) == {
        "Parus major"
    }
    distinct = ["GWWA_song", "GWWA_call", "bird_1", "bird_2", "Noise"]
    assert labels_read(distinct) == distinct
    assert labels_read(["Dog bark_near", "Dog bark_far"]) == ["Dog bark (near)", "Dog bark (far)"]


def test_syllable_labels_are_literal():
    labels = ["a", "A", "-", "0", "01", "Aa_bb"]
    assert labels_read(labels, literal_labels=True) == labels


@pytest.mark.parametrize(
    ("span", "cause"), [(Span(1200, 1290, "a"), "milliseconds"), (Span(61, 62, "a"), "longer")]
)
def test_labels_past_the_end_name_the_file_and_the_likely_cause(span, cause):
    check_spans(Recording(Path("a.wav"), None, (Span(9.9, 12.2, "a"),)), 10)
    with pytest.raises(DataError, match=rf"a\.txt: .*{cause}"):
        check_spans(Recording(Path("a.wav"), None, (span,), label_file=Path("a.txt")), 10)


def test_real_folders(real_data, caplog):
    clips = read_corpus([real_data / "birds-europe"]).recordings
    assert (len(clips), len({r.label for r in clips}), len({r.fold for r in clips})) == (191, 20, 4)
    field = read_corpus([real_data / "field" / "piha"]).recordings
    assert (len(field), sum(len(r.spans) for r in field)) == (11, 254)
    assert caplog.messages == []


GUESSES = f"{RAVEN}\tChannel\tCommon Name\tConfidence\n1\t0\t3\t1\tWren\t0.41\n"


def test_detections_beside_a_recording_give_way_to_its_label_file(caplog):
    audio("data/1.wav", "data/2.wav", "data/raw/3.wav")
    write("data/1.txt", "1\t2\tOwl\n")
    write("data/1.BirdNET.selection.table.txt", GUESSES)
    write("data/2.BirdNET.selection.table.txt", GUESSES)
    assert contents(read_corpus(["data"])) == {"data/1.wav": ["Owl"], "data/2.wav": ["Wren"]}
    assert "2.BirdNET.selection.table.txt: taking these detections" in caplog.text


def test_detections_do_not_overrule_a_species_folder():
    audio("data/Owl/1.wav", "data/Wren/1.wav", "data/Tit/1.wav")
    for species in ("Owl", "Wren", "Tit"):
        write(f"data/{species}/1.BirdNET.selection.table.txt", GUESSES)
    expected = {"data/Owl/1.wav": "Owl", "data/Wren/1.wav": ["Wren"], "data/Tit/1.wav": "Tit"}
    assert contents(read_corpus(["data"])) == expected


def test_detections_that_name_no_sub_folder_leave_it_open_what_those_are():
    audio("data/Strix aluco/1.wav", "data/Parus major/1.wav")
    for species in ("Strix aluco", "Parus major"):
        write(f"data/{species}/1.BirdNET.selection.table.txt", GUESSES)
    with pytest.raises(DataError, match="name none of the sub-folders"):
        read_corpus(["data"])
    assert contents(read_corpus(["data/Strix aluco"])) == {"data/Strix aluco/1.wav": ["Wren"]}


def test_a_clip_in_which_birdnet_heard_nothing_keeps_its_species():
    audio("data/Owl/1.wav", "data/Tit/1.wav")
    nothing = GUESSES.replace("Wren\t0.41", "nocall\t1.0")
    for species in ("Owl", "Tit"):
        write(f"data/{species}/1.BirdNET.selection.table.txt", nothing)
    assert contents(read_corpus(["data"])) == {"data/Owl/1.wav": "Owl", "data/Tit/1.wav": "Tit"}


def test_a_few_labelled_sites_among_many_are_not_taken_for_species():
    audio(*(f"data/{site}/1.wav" for site in "abcde"))
    for site in "ab":
        write(f"data/{site}/1.txt", "1\t2\tOwl\n")
    with pytest.raises(DataError, match="name only the labelled ones"):
        read_corpus(["data"])
    assert len(read_corpus(["data/a", "data/b"]).recordings) == 2


def test_a_saved_table_of_results_finds_its_recordings_from_the_working_folder():
    audio("songs/1.wav")
    write("labels/annotations.csv", "file,start_s,end_s,label\nsongs/1.wav,1,2,a\n")
    assert contents(read_corpus(["labels/annotations.csv"])) == {"songs/1.wav": ["a"]}


@pytest.mark.parametrize(
    ("channel", "confidence", "heard"), [(1, None, 1), (1, 0.9, None), (2, 0.9, 2), (3, None, None)]
)
def test_channel_1_of_a_detector_means_the_mix(channel, confidence, heard):
    soundfile.write("stereo.wav", np.zeros((100, 2)), 8000)
    span = Span(0, 1, "Owl", confidence=confidence, channel=channel)
    assert marked_channel(Recording(Path("stereo.wav"), None, (span,))) == heard
