import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "votary",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("votary")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and independent checks, which is not part of the project."""
    folder = Path(os.environ.get("VOTARY_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"no data in {folder}")
    return folder


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """CP-SAT leaves SIGINT fatal after a search, and a background shell starts it ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
