from pathlib import Path

import pytest

from tests.survey.toys import record


@pytest.fixture
def card(tmp_path, monkeypatch):
    """Three recordings, two of one name and one with no birds, in the working folder."""
    monkeypatch.chdir(tmp_path)
    record(Path("card/north/20260501_053000.WAV"))
    record(Path("card/south/20260501_053000.WAV"), 3, "Parus major")
    record(Path("card/south/quiet.wav"), 0)
    return Path("card")
