"""A server for :func:`view`, in a process of its own.

Streamlit replaces ``__main__`` and ``sys.argv`` in its process, which would break a notebook.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING, Any

import cloudpickle

from segviz import ui
from segviz.core.errors import InputError
from segviz.ui.serving.endpoint import Endpoint

if TYPE_CHECKING:
    from segviz.ui.state.access import Launch

_ANCHOR = '<a href="{link}" target="_blank" rel="noreferrer"><u>Open segviz</u></a>'
# Dropping a handle must not close the pipe by which its server knows that we are alive.
_running: list["subprocess.Popen[bytes]"] = []


class Server:
    """The app, which runs until :meth:`stop` or until Python ends. ``link`` opens it."""

    def __init__(
        self, make_launch: "Callable[[], Launch]", endpoint: Endpoint, opens_browser: bool
    ) -> None:
        endpoint.require_free()
        try:
            order = cloudpickle.dumps((make_launch, endpoint, opens_browser))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                "The app runs in another process, to which one of your metrics cannot be sent: "
                f"{error}. Define the metric in a module, or without that object."
            ) from None
        # In a session of its own, so that interrupting a notebook's cell does not end it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        _running.append(self._process)
        self.link = ""
        try:
            self.link = self._send_order(order)
        finally:  # also after Ctrl+C, which leaves the caller no handle to stop it with
            if not self.link:
                self.stop()
        if not self.link:
            raise InputError("The app did not start. Its own message is printed above.")

    def wait(self) -> None:
        """Run until Ctrl+C."""
        try:
            self._process.wait()
        except KeyboardInterrupt:
            self.stop()

    def stop(self) -> None:
        """End the app. Its verdicts were saved as they were given."""
        if self._process in _running:
            _running.remove(self._process)
            # Closing its pipe would not do, since a DataLoader's forked workers hold that open too.
            with suppress(BrokenPipeError), self._process:
                self._process.kill()

    def __repr__(self) -> str:
        return f"segviz is at {self.link}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Keep the key out of the notebook's file, which holds outputs but not their widgets."""
        if "ipykernel" not in sys.modules:  # IPython in a terminal
            return {}
        anchor = _ANCHOR.format(link=escape(self.link))
        try:
            from ipywidgets import HTML  # type: ignore[import-untyped]
        except ImportError:
            return {"text/html": anchor}
        text = "The link to segviz is not saved with the notebook. It is the server's .link."
        return {**HTML(anchor)._repr_mimebundle_(**options), "text/plain": text}

    def _send_order(self, order: bytes) -> str:
        """Give the link, or nothing if the server has ended."""
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(order)
            self._process.stdin.flush()
        return self._process.stdout.readline().decode().strip()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # verdicts are saved as they are given


def _serve_order() -> None:
    # The parent reads the link and no more. What a user's metric or its module prints would be
    # taken for the link, or fill the pipe.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as to_parent:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        make_launch, endpoint, opens_browser = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        ui.serve(make_launch(), endpoint, opens_browser=opens_browser, link_file=to_parent)


if __name__ == "__main__":
    _serve_order()
