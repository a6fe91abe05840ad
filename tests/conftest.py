import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("BIRDHMM_TEST_DATA")
    if not folder:
        pytest.skip("needs real recordings: set BIRDHMM_TEST_DATA to their folder")
    return Path(folder)
