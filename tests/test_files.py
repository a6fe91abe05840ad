import errno
import os

import pytest

from birdhmm.errors import OutputError
from birdhmm.files import atomic_writer, write_text


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "disk full"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, fault, raised):
    write_text(tmp_path / "a", "old")
    with pytest.raises(raised), atomic_writer(tmp_path / "a") as file:
        file.write(b"half")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither modes nor plain links")
def test_a_private_file_behind_a_link_stays_so(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "a").read_text() == "new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
