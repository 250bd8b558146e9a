import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real third-party data, which is not part of the project."""
    folder = os.environ.get("BLINDPANEL_TEST_DATA")
    if not folder:
        pytest.skip("BLINDPANEL_TEST_DATA is not set")
    return Path(folder).resolve()
