import os
import subprocess
import sys

import pytest

LOOP = """
import sys
import numpy as np
from birdhmm.compiled import compiled

@compiled
def squares(count):
    result = np.empty(count)
    for i in range(count):
        result[i] = i * i
    return result

print(squares(4).sum(), sum(squares.stats.cache_hits.values()), "scipy.linalg" in sys.modules)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names the user's cache folder as Linux does")
@pytest.mark.parametrize("read_only", [False, True])
def test_a_second_run_loads_its_loops_without_the_compiler(tmp_path, read_only):
    (tmp_path / "loop.py").write_text(LOOP)
    if read_only:
        (tmp_path / "__pycache__").touch()  # File modes do not stop an administrator.
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home")}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, tmp_path / "loop.py"]
    first, second = (subprocess.check_output(command, env=environment).split() for _ in range(2))
    assert first[:2] == [b"14.0", b"0"]
    assert second == [b"14.0", b"1", b"False"]
    assert (tmp_path / "home").exists() == read_only
