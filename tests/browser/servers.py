"""Starting ``segviz view`` for a test.

Imports are most of a server's start. So on Linux each server is a fork of one process that has
made them. It is still a process of its own, and shares no state with another test's server.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
from contextlib import contextmanager, redirect_stdout

import psutil

from tests.browser.driver import Server


@contextmanager
def running(*arguments, program=("segviz",), port=0, is_cold=False):
    """A cold server starts as a user's does, and has to import what each page needs."""
    words = [*program, "view", *map(str, arguments), "--no-browser", f"--port={port}"]
    with (_start if is_cold or sys.platform != "linux" else _fork)(words) as server:
        yield server


@contextmanager
def _start(words):
    command = [sys.executable, "-m", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, process.stdout.readline().strip())
        finally:
            process.kill()


@contextmanager
def _fork(words):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.browser.preload"])
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_run_module, args=[words, dict(os.environ), writer])
    with reader, open(reader.fileno(), closefd=False) as output:
        with writer:
            child.start()
        try:
            yield Server(psutil.Process(child.pid), output.readline().strip())
        finally:
            child.kill()
            child.join()


def _run_module(words, environment, output):
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = words
    with open(output.fileno(), "w", closefd=False) as stream, redirect_stdout(stream):
        runpy.run_module(words[0], run_name="__main__", alter_sys=True)
