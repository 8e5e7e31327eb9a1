"""Where compiled code is kept. A file in a folder's place stops even root from writing there."""

import os
import runpy
import stat
import sys
from pathlib import Path

import numba
import pytest

from segviz.core.compiled import caching, readiness
from segviz.core.compiled.readiness import _is_compiled as is_compiled

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's folders and modes")
SOURCE = "from segviz.core.compiled.caching import kernel\n@kernel\ndef double(x): return 2 * x\n"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A machine with an installed module, a home and a temporary folder, which others can reach."""
    for name, mode in {"install": 0o755, "home": 0o755, "tmp": 0o1777}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(mode)
    (tmp_path / "install/loops.py").write_text(SOURCE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home/.cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    # pytest's own folder is closed to others, which would make all of it private.
    above, look = {tmp_path, *tmp_path.parents}, Path.stat
    open_folder = os.stat_result((stat.S_IFDIR | 0o755, *[0] * 9))
    monkeypatch.setattr(
        Path, "stat", lambda path, **how: open_folder if path in above else look(path, **how)
    )
    before = os.umask(0o022)
    yield tmp_path
    os.umask(before)


def find_cache(root):
    assert runpy.run_path(str(root / "install/loops.py"))["double"](21) == 42
    assert numba.config.CACHE_DIR == ""
    return [index.relative_to(root).parts[0] for index in root.rglob("*.nbi")]


@pytest.mark.parametrize(
    ("blocked", "expected"), list(enumerate([["install"], ["home"], ["tmp"], []]))
)
def test_code_runs_whatever_cannot_be_written(root, blocked, expected):
    for name in ["install/__pycache__", "home/.cache", f"tmp/segviz-{os.geteuid()}"][:blocked]:
        (root / name).touch()
    assert find_cache(root) == expected


@pytest.mark.parametrize(("shared", "expected"), list(enumerate([["home"], ["tmp"], []], start=1)))
@pytest.mark.parametrize("mode", [0o775, 0o757])
def test_no_code_is_kept_where_others_can_write(root, shared, expected, mode):
    for name in ["install", "home", "tmp"][:shared]:
        (root / name).chmod(mode)
    assert find_cache(root) == expected


def test_a_folder_of_another_user_is_not_private(root):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    (folder := root / "tmp/theirs").mkdir(0o700)
    assert caching.is_private(folder)
    os.chown(folder, 65534, 65534)
    assert not caching.is_private(folder)


def test_code_is_ready_once_it_is_loaded_or_cached(root, monkeypatch):
    def load():
        module = type(sys)("loops")
        vars(module).update(runpy.run_path(str(root / "install/loops.py")))
        monkeypatch.setitem(sys.modules, "segviz.core.compiled.loops", module)
        return module

    module = load()
    assert not is_compiled("loops", "double")
    module.double(1)
    load()
    assert is_compiled("loops", "double")
    os.utime(next(root.rglob("*.nbi")), (1, 1))  # as after an upgrade
    assert not is_compiled("loops", "double")


def test_every_kernel_is_cached_in_this_way():
    sources = set(Path(readiness.__file__).parent.glob("*.py")) - {Path(caching.__file__)}
    assert [each.name for each in sources if "cache=True" in each.read_text()] == []
