import pytest

from birdhmm.corpus import read_corpus
from birdhmm.model.syllables import syllable_settings, train_syllables
from tests.song.singer import write_song


@pytest.fixture(scope="session")
def song_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("songs")
    for seed in range(5):
        write_song(folder / f"{seed}.wav", seed)
    return folder


@pytest.fixture(scope="session")
def train_on():
    def train(folder, bands=None, threads=1, **changes):
        recordings = read_corpus([folder], literal_labels=True).recordings
        settings = syllable_settings(**changes)
        return train_syllables(recordings, settings, bands=bands or {}, threads=threads)

    return train


@pytest.fixture(scope="session")
def finch(song_folder, train_on):
    model, problems = train_on(song_folder)
    assert not problems
    return model
