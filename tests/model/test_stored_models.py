"""Models that earlier releases wrote, of synthetic birds, must keep giving their answers."""

from pathlib import Path

import pandas as pd
import pytest

import birdhmm
from birdhmm.model.archive import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize(
    ("kind", "job"), [("species", "recognize"), ("species", "detect"), ("syllables", "annotate")]
)
def test_a_model_of_each_format_version_answers_as_it_did(version, kind, job):
    model = birdhmm.load(STORED / f"{version}-{kind}.birdhmm")
    found = getattr(model, job)(STORED / f"{kind}.flac")
    expected = pd.read_csv(STORED / f"{version}-{job}.csv")
    assert len(expected)
    pd.testing.assert_frame_equal(
        found[list(expected)], expected, check_dtype=False, rtol=0.01, atol=0.01
    )
