import pytest

from birdhmm.names import is_noise, near_match, species_key, species_name


@pytest.mark.parametrize(
    "label", ["Parus_major", " Parus  major", "Parus major_Great Tit", "Parus major_シジュウカラ"]
)
def test_spellings_of_one_species(label):
    assert species_name(label) == "Parus major"
    assert species_key(label) == species_key("parus MAJOR")


def test_a_common_name_may_start_like_a_sound_type():
    assert species_name("Turdus philomelos_Song Thrush") == "Turdus philomelos"


@pytest.mark.parametrize(
    "labels",
    [
        ("GWWA_song", "GWWA_call"),
        ("bird_1", "bird_2"),
        ("Parus major_song", "Parus major_Alarm call"),
        ("Zebra finch_A", "Zebra finch_B"),
        ("01", "1"),
    ],
)
def test_other_labels_keep_their_text_and_stay_apart(labels):
    assert tuple(map(species_name, labels)) == labels
    assert len(set(map(species_key, labels))) == 2


def test_noise_labels():
    assert all(map(is_noise, ["noise", "Background", " OTHER", "Silence", "Noise_Noise"]))
    assert not any(map(is_noise, ["Noisy Miner", "NA", ""]))


def test_near_matches_are_slips_not_relatives_or_numbers():
    assert near_match("Parus mjaor", ["Pica pica", "Parus major"]) == "Parus major"
    assert near_match("Corvus corax", ["Corvus corone"]) is None
    assert near_match("individual 11", ["individual 12"]) is None
