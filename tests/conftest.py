import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from segviz.cli import main
from tests.support import ROOT, need


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is marked by what it asks for, so that no mark can be forgotten."""
    for item in items:
        for name in {"browser", "real_data"} & set(item.fixturenames):
            item.add_marker(name)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("SEGVIZ_REAL_DATA", ROOT.parent / "shared" / "data"))
    need(folder.is_dir(), "no real data; set SEGVIZ_REAL_DATA to its folder")
    return folder


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    """Runs that the app saves unasked stay out of the developer's own."""
    folder = str(tmp_path_factory.mktemp("data"))
    monkeypatch.setenv("XDG_DATA_HOME", folder)


@pytest.fixture(autouse=True)
def as_if_compiled(monkeypatch):
    """Which panels wait must not depend on whether an earlier test has compiled the 3D code."""
    monkeypatch.setattr("segviz.core.compiled.readiness._is_compiled", lambda *_: True)


@pytest.fixture
def command(capsys):
    """Run segviz in this process; returns the exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return (ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def torch():
    need(find_spec("torch"), "no PyTorch")
    return import_module("torch")
