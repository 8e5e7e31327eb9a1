import os
import subprocess
import sys

import psutil

import segviz as sv
from tests.support import ROOT, boxed, folders

CASES = {str(n): (boxed((9, 9), (slice(n), slice(1))),) * 2 for n in range(1, 6)}
WAITING = """
import os, time
from segviz.runs.workers import Workers

def wait(_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(60)

list(Workers(2).run_all(wait, [1, 2]))
"""


def test_a_killed_worker_costs_its_case_only_until_the_run_is_resumed(tmp_path, capfd):
    paths, run, ours = folders(tmp_path, CASES), tmp_path / "run", os.getpid()

    def found(pair):
        if pair.counts.tp == 2 and not (tmp_path / "more memory").exists():
            assert os.getpid() != ours
            psutil.Process().kill()
        return pair.counts.tp

    # By itself, the second run would begin in this process.
    for jobs in (2, None):
        table = sv.evaluate(*paths, found, jobs=jobs, out=run).table
        assert list(table["status"]) == ["ok", "failed", "ok", "ok", "ok"]
        assert list(table["found"].dropna()) == [1, 3, 4, 5]
        assert "killed" in table["notes"][1]
        assert "jobs" in table["notes"][1]
    assert "Traceback" not in capfd.readouterr().err
    (tmp_path / "more memory").touch()
    assert list(sv.evaluate(*paths, found, out=run).table["found"]) == [1, 2, 3, 4, 5]


def test_a_case_that_fits_alone_is_not_lost(tmp_path):
    def found(pair):
        if pair.counts.tp == 1 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            psutil.Process().kill()
        return pair.counts.tp

    table = sv.evaluate(*folders(tmp_path, CASES), found, jobs=2).table
    assert list(table["found"]) == [1, 2, 3, 4, 5]


def test_workers_end_when_their_parent_is_killed():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", WAITING], cwd=ROOT, **pipes) as parent:
        workers = {int(parent.stdout.readline()) for _ in range(2)}
        parent.kill()
        assert len(workers - {parent.pid}) == 2
        parent.communicate(timeout=30)  # the pipe ends when the last process that holds it does
