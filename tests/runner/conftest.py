import sys

import pytest

from runner.fakes import CNF, OPTIMISATION, Calls, write_instances

collect_ignore_glob = ["*"] if sys.platform == "win32" else []


@pytest.fixture
def cnf(tmp_path):
    path = tmp_path / "tiny.cnf"
    path.write_text(CNF)
    return path


@pytest.fixture
def optimisation(tmp_path):
    path = tmp_path / "sum.xml"
    path.write_text(OPTIMISATION)
    return path


@pytest.fixture
def instances(tmp_path):
    return write_instances(tmp_path / "instances", 3)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def calls(tmp_path):
    return Calls(tmp_path)
