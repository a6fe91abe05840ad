import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import soundfile

from birdhmm.corpus import read_corpus
from birdhmm.detections import RecordingDetections
from birdhmm.errors import DataError, OutputError
from birdhmm.report.review import write_review
from birdhmm.span import Span
from birdhmm.survey import run_survey

ODD_NAME = "=1+1 </script><img src=x onerror=\"alert(1)\"> & '50%', #1"


@dataclass(frozen=True)
class Fixed:
    spans: tuple[Span, ...]

    @property
    def identity(self):
        return {"model": ODD_NAME, "spans": repr(self.spans), "min_confidence": 0.45}

    def __call__(self, path, threads):
        return RecordingDetections(self.spans, 20.0)


def calls(species, *confidences):
    return [
        Span(2 + i / 20, 2.5 + i / 20, species, 2000.0, 4000.0, confidence)
        for i, confidence in enumerate(confidences)
    ]


def survey(folder, spans, name="20260501_055957.wav"):
    path = folder / "card" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.random.default_rng(0).normal(0, 0.01, 160_000), 8000)
    run_survey(path, Fixed(tuple(spans)), output=folder / "out")
    return folder / "out"


def page_data(page):
    text = page.read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    with browser.new_context(offline=True) as context:
        tab, faults = context.new_page(), []
        tab.set_default_timeout(15_000)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: faults.append(message.text))
        yield tab
        assert not faults


def open_first_species(tab, page):
    tab.goto(page.as_uri())
    tab.keyboard.press("n")
    tab.wait_for_selector(".card.current")


def verdicts(tab):
    return [card.get_attribute("data-verdict") for card in tab.locator(".card").all()]


def precision_table(tab):
    return [row.split("\t") for row in tab.locator("#precision tr").all_inner_texts()]


def exported(tab, path):
    with tab.expect_download() as download:
        tab.click("#export")
    download.value.save_as(path)
    return path


def test_the_sample_is_bounded_and_spans_the_confidence_range(tmp_path):
    out = survey(tmp_path, calls("Pica pica", *[0.55] * 290, *[0.7] * 9, 1.0))
    [species] = page_data(write_review(out, per_species=7))["species"]
    assert species["strata"] == [[9, 1], [7, 9], [5, 290]]
    assert [clip["tenth"] for clip in species["clips"]] == [9, 7, 7, 7, 5, 5, 5]


def test_each_species_is_drawn_on_one_scale_that_fits_its_voice(tmp_path):
    bands = [("Bubo bubo", 500), ("Pica pica", 1000), ("Pica pica", 7000)]
    spans = [Span(i, i + 1, name, 200, high_hz, 0.9) for i, (name, high_hz) in enumerate(bands)]
    data = page_data(write_review(survey(tmp_path, spans)))
    tops = {s["name"]: [clip["topHz"] for clip in s["clips"]] for s in data["species"]}
    assert tops == {"Bubo bubo": [2000], "Pica pica": [12_000, 12_000]}


def test_activity_and_effort_are_split_at_the_hour(tmp_path):
    data = page_data(write_review(survey(tmp_path, calls("Pica pica", *[0.9] * 25)), per_species=1))
    assert data["hours"] == [["2026-05-01", 5, 3.0], ["2026-05-01", 6, 17.0]]
    assert data["species"][0]["byHour"] == [20, 5]


def test_recordings_moved_with_the_survey_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    survey(Path("before"), calls("Pica pica", 0.9))
    Path("before").rename("after")
    monkeypatch.chdir("after/out")
    [clip] = page_data(write_review("."))["species"][0]["clips"]
    assert clip["sound"] and clip["markLine"].startswith(str(tmp_path / "after/card"))


def test_other_folders_and_the_users_page_are_refused(tmp_path):
    with pytest.raises(DataError, match="holds no survey"):
        write_review(tmp_path)
    out = survey(tmp_path, [])
    (out / "review.html").write_text("<p>mine")
    with pytest.raises(OutputError, match="not written by birdhmm"):
        write_review(out)


def test_marks_survive_and_precision_weighs_the_strata(tmp_path, tab):
    out = survey(tmp_path, calls("Pica pica", *[0.95] * 2, *[0.55] * 18))
    open_first_species(tab, write_review(out, per_species=4))
    tab.keyboard.type("rr")
    assert precision_table(tab) == [
        ["0.9", "2", "2", "100%", "100\N{EN DASH}100%"],
        ["0.5", "20", "2", "\N{EN DASH}", "\N{EN DASH}"],
    ]
    tab.keyboard.type("wr")
    tab.reload()
    assert verdicts(tab) == ["right", "right", "wrong", "right"]
    # Three of four marks are right, but that is 2 + 18 / 2 of 20 detections.
    assert precision_table(tab)[1][:4] == ["0.5", "20", "4", "55%"]
    tab.keyboard.press("ArrowRight")
    tab.keyboard.press("u")
    tab.locator(".card button[value=wrong]").first.click()
    tab.reload()
    assert verdicts(tab) == ["wrong", None, "wrong", "right"]


def test_marks_follow_their_detections_to_a_new_page_and_no_other_survey(tmp_path, tab):
    spans = calls("Pica pica", 0.75, 0.65)
    open_first_species(tab, write_review(survey(tmp_path, spans)))
    tab.keyboard.type("rw")
    surer = Span(9.0, 9.5, "Pica pica", 2000.0, 4000.0, 0.95)
    open_first_species(tab, write_review(survey(tmp_path, [surer, spans[1]])))
    assert verdicts(tab) == [None, "wrong"]
    assert exported(tab, tmp_path / "marks.csv").read_text().count("Pica pica") == 2
    open_first_species(tab, write_review(survey(tmp_path / "other", spans, "b.wav")))
    assert verdicts(tab) == [None, None] and tab.is_disabled("#export")


def test_odd_names_stay_text_and_exported_marks_are_training_data(tmp_path, tab):
    name = "=a, 'b' & 鳥.wav"
    page = write_review(survey(tmp_path, calls(ODD_NAME, 0.95, 0.55), name))
    open_first_species(tab, page)
    assert tab.inner_text("#species-name") == ODD_NAME and tab.locator("img").count() == 2
    assert "no clock time" in tab.inner_text("#activity")
    tab.keyboard.type("rw")
    marks = exported(tab, tmp_path / "Downloads/marks.csv")
    assert "\"'=1+1" in marks.read_text(encoding="utf-8")
    [recording] = read_corpus([marks], literal_labels=True).recordings
    assert recording.path == tmp_path / "card" / name and not recording.fully_labelled
    assert recording.spans == (Span(2.0, 2.5, ODD_NAME, 2000.0, 4000.0),)
    assert recording.counter_examples == (Span(2.05, 2.55, ODD_NAME, 2000.0, 4000.0),)


def test_the_box_frames_the_detection_and_the_sound_plays(tmp_path, tab):
    open_first_species(tab, write_review(survey(tmp_path, calls("Pica pica", 0.9))))
    picture, box = (tab.locator(part).bounding_box() for part in (".card img", ".box"))
    # The clip runs from 0.75 to 3.75 s and up to 6 kHz.
    assert (box["x"] - picture["x"]) / picture["width"] == pytest.approx(1.25 / 3, abs=0.01)
    assert (box["y"] - picture["y"]) / picture["height"] == pytest.approx(1 / 3, abs=0.01)
    tab.keyboard.press("Space")
    tab.wait_for_selector(".playhead", state="visible")
    assert tab.evaluate("player.duration") == pytest.approx(3, abs=0.2)


def test_a_replaced_recording_is_counted_but_not_shown(tmp_path, tab, caplog):
    out = survey(tmp_path, calls("Pica pica", 0.9), "a.wav")
    soundfile.write(tmp_path / "card/a.wav", np.zeros(160_000), 8000)
    tab.goto(write_review(out).as_uri())
    assert "missing or changed: 1" in tab.inner_text("main") and "a.wav" in caplog.text
    tab.click("#summary a")
    tab.wait_for_selector("#species-note:has-text('1 detection in 1 recording, 0 of them')")
    tab.keyboard.type("r ")


def test_a_survey_with_no_detections_says_so(tmp_path, tab):
    tab.goto(write_review(survey(tmp_path, [])).as_uri())
    assert "no detections to review" in tab.inner_text("main")


def test_the_lowest_threshold_is_that_of_the_survey(tmp_path, tab):
    open_first_species(tab, write_review(survey(tmp_path, calls("Pica pica", 0.95, 0.47))))
    assert [row[0] for row in precision_table(tab)] == ["0.9", "0.45"]


def test_marks_keep_their_channel_and_those_stored_without_one_are_exported(tmp_path, tab):
    out = survey(tmp_path, [Span(2.0, 2.5, "Pica pica", 2000.0, 4000.0, 0.9, channel=1)])
    open_first_species(tab, write_review(out))
    line = f"{tmp_path / 'card/20260501_055957.wav'},Pica pica,7.0,8.0,2000,4000,"
    stored = json.dumps({"verdict": "right", "line": line, "folder": str(out.resolve())})
    tab.evaluate("(mark) => localStorage.setItem('birdhmm-mark:earlier', mark)", stored)
    tab.reload()
    tab.keyboard.type("r")
    [recording] = read_corpus([exported(tab, tmp_path / "marks.csv")]).recordings
    assert [(span.start_s, span.channel) for span in recording.spans] == [(2, 1), (7, None)]
