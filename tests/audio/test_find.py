from birdhmm.audio import find_recordings


def test_a_memory_card_gives_only_its_recordings(tmp_path):
    wanted = [tmp_path / name for name in ("a/1.WAV", "a/3.w4v", "a/deep/2.Flac", "b [x]/1.WAV")]
    others = ("a/._1.WAV", "CONFIG.TXT", ".Trashes/3.wav", "__MACOSX/a/4.wav")
    for path in wanted + [tmp_path / name for name in others]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert find_recordings([tmp_path / "b [x]", tmp_path, wanted[0]]) == wanted


def test_a_named_file_is_kept_even_if_missing(tmp_path):
    assert find_recordings([tmp_path / "gone.xyz"]) == [tmp_path / "gone.xyz"]


def test_links_are_followed_but_not_in_circles(tmp_path):
    for name in ("card", "disk"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.wav").touch()
    (tmp_path / "card" / "more").symlink_to(tmp_path / "disk")
    (tmp_path / "disk" / "back").symlink_to(tmp_path / "card")
    assert [path.name for path in find_recordings([tmp_path / "card"])] == ["card.wav", "disk.wav"]
