"""A server for :func:`view`, in a process of its own.

Streamlit replaces ``__main__`` and ``sys.argv`` in its process, which would break a notebook.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

import cloudpickle

from segviz import ui
from segviz.core.errors import InputError
from segviz.ui.serving.endpoint import Endpoint

if TYPE_CHECKING:
    from segviz.ui.state.access import Launch

# Dropping a handle must not close the pipe by which its server knows that we are alive.
_running: list["subprocess.Popen[bytes]"] = []


class Server:
    """The app, which runs until :meth:`stop` or until Python ends. ``link`` opens it."""

    def __init__(
        self, make_launch: "Callable[[], Launch]", endpoint: Endpoint, opens_browser: bool
    ) -> None:
        endpoint.require_free()
        order = cloudpickle.dumps((make_launch, endpoint, opens_browser))
        # In a session of its own, so that interrupting a notebook's cell does not end it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        _running.append(self._process)
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(order)
        self._process.stdin.flush()
        self.link = self._process.stdout.readline().decode().strip()
        if not self.link:
            self.stop()
            raise InputError("The app did not start. Its own message is printed above.")

    def wait(self) -> None:
        """Run until Ctrl+C."""
        try:
            self._process.wait()
        except KeyboardInterrupt:
            self.stop()

    def stop(self) -> None:
        if self._process in _running:
            _running.remove(self._process)
            self._process.communicate()

    def __repr__(self) -> str:
        return f"segviz is at {self.link}"

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.link)}" target="_blank" rel="noreferrer">Open segviz</a>'


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # verdicts are saved as they are given


def _serve_order() -> None:
    make_launch, endpoint, opens_browser = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    ui.serve(make_launch(), endpoint, opens_browser=opens_browser)


if __name__ == "__main__":
    _serve_order()
