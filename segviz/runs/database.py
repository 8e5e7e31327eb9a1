"""The SQLite file of a run, in today's format whichever format it was saved in."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from segviz.core.errors import InputError
from segviz.runs.migrations import FORMAT, migrate

_WAIT_SECONDS = 30  # for another writer


class Database:
    """Reading never changes the file. An older format is upgraded by the first write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._upgraded: tuple[tuple[int, int], sqlite3.Connection] | None = None
        self._reading_upgraded = threading.Lock()

    def __reduce__(self) -> tuple[type["Database"], tuple[Path]]:
        return Database, (self.path,)

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        with self._open_transaction("DEFERRED") as (connection, found):
            if found == FORMAT:
                yield connection
            else:
                with self._reading_upgraded:
                    yield self._upgrade_in_memory(connection, found)

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """The upgrade and the write are one transaction, so a kill leaves the file as it was."""
        with self._open_transaction("IMMEDIATE") as (connection, found):
            migrate(connection, found)
            yield connection

    @contextmanager
    def _open_transaction(self, mode: str) -> Iterator[tuple[sqlite3.Connection, int]]:
        connection = sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)
        with closing(connection), connection:
            connection.execute(f"BEGIN {mode}")
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(
                    f"{self.path.parent} has format {found}, from a newer segviz. "
                    "Upgrade segviz to open it."
                )
            yield connection, found

    def _upgrade_in_memory(self, saved: sqlite3.Connection, found: int) -> sqlite3.Connection:
        """The copy is kept while the file is the same, since the app reads at every click."""
        status = self.path.stat()
        stamp = status.st_mtime_ns, status.st_size
        if self._upgraded is None or self._upgraded[0] != stamp:
            copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            weakref.finalize(self, copy.close)
            saved.backup(copy)
            migrate(copy, found)
            self._upgraded = stamp, copy
        return self._upgraded[1]
