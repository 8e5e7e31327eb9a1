"""A run on disk: one SQLite file, written a case or a verdict at a time. See docs/runs.md."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from segviz.core.errors import InputError
from segviz.io.fingerprints import KnownFiles
from segviz.runs.database import Database
from segviz.runs.migrations import FORMAT, FREE_SETTINGS, hash_settings
from segviz.runs.plan import RunPlan, get_versions
from segviz.runs.records import CaseResult, Verdict
from segviz.runs.saved_inputs import SavedInputs, find_inputs, save_inputs
from segviz.runs.serialisation import decode, encode, from_plain

_DATABASE = "run.sqlite"


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._resolved = self.folder.resolve()
        self._database = Database(self.folder / _DATABASE)

    @property
    def exists(self) -> bool:
        return self._database.path.is_file()

    def begin(
        self,
        plan: RunPlan,
        versions: Mapping[str, str] | None = None,
        *,
        may_change_settings: bool = False,
    ) -> None:
        """Create the run, or take it up again with this plan's cases."""
        settings = plan.settings
        with self._report_errors():
            if not self.exists and self.folder.is_dir() and any(self.folder.iterdir()):
                raise InputError(
                    f"{self.folder} is not empty and is no segviz run. Choose another folder."
                )
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._database.write() as database:
                if not may_change_settings:
                    self._require_same_settings(database, settings)
                inputs = [save_inputs(each, self._resolved) for each in plan.inputs]
                _set_facts(
                    database, settings=settings, inputs=inputs, versions=versions or get_versions()
                )

    def _require_same_settings(
        self, database: sqlite3.Connection, settings: dict[str, Any]
    ) -> None:
        """A first attempt that scored nothing binds no later one."""
        if not _has_scores(database):
            return
        before = _get_fact(database, "settings")
        for name in sorted({*before, *settings} - FREE_SETTINGS):
            old, new = before.get(name), settings.get(name)
            if hash_settings({name: old}) != hash_settings({name: new}):  # NaN equals NaN here
                raise InputError(
                    f"{self.folder} was scored with {name} {old}, not {new}. A saved run has one "
                    "set of settings. To score with others, choose another folder."
                )

    def load_plan(self) -> RunPlan:
        with self._read() as database:
            settings, inputs = _get_fact(database, "settings"), _get_fact(database, "inputs")
            if settings is None:
                raise InputError(
                    f"{self.folder} was stopped before it began. Repeat the command that made it."
                )
            saved = from_plain(inputs, list[SavedInputs])
        return RunPlan.from_settings(
            [find_inputs(each, self._resolved) for each in saved], settings
        )

    def load_versions(self) -> dict[str, str]:
        with self._read() as database:
            return dict(_get_fact(database, "versions"))

    def load_known_files(self) -> KnownFiles:
        with self._read() as database:
            return _get_fact(database, "known_files") or {}

    def save_known_files(self, known: KnownFiles) -> None:
        with self._write() as database:
            _set_facts(database, known_files=known)

    def load_results(self, plan: RunPlan) -> list[CaseResult]:
        """Load what the run holds of a plan's cases under its settings, in the plan's order."""
        with self._read() as database:
            rows = database.execute(
                'SELECT model, "case", result FROM results WHERE settings = ?', [plan.settings_key]
            )
            texts = {(model, case): text for model, case, text in rows}
            return [decode(texts[key], CaseResult) for key in plan.due if key in texts]

    def save_results(self, plan: RunPlan, results: Iterable[CaseResult]) -> None:
        with self._write() as database:
            _insert_results(database, plan, results)

    def reset_results(self, plan: RunPlan, results: Iterable[CaseResult] = ()) -> None:
        """Of the plan's cases, hold these results and no others."""
        with self._write() as database:
            database.executemany(
                'DELETE FROM results WHERE settings = ? AND model = ? AND "case" = ?',
                [(plan.settings_key, *key) for key in plan.due],
            )
            _insert_results(database, plan, results)

    def load_verdicts(self) -> list[Verdict]:
        with self._read() as database:
            return _select_verdicts(database, None)

    def revise_verdicts(
        self, revision: Callable[[list[Verdict]], list[Verdict]], case: str | None
    ) -> list[Verdict]:
        """Reading and writing are one transaction, so that two tabs do not undo each other."""
        with self._write() as database:
            changed = revision(_select_verdicts(database, case))
            marks = ", ".join("?" * len(Verdict._fields))
            database.executemany(f"REPLACE INTO verdicts VALUES ({marks})", changed)
            return changed

    def write_copies(self, table: str, plan: RunPlan, versions: Mapping[str, str]) -> None:
        """Write the files that are for people to read. segviz itself reads only the database."""
        facts = {"format": FORMAT, "settings": plan.settings, "versions": versions}
        copies = {"table.csv": table, "settings.json": json.dumps(facts, indent=2)}
        with self._report_errors():
            for name, text in copies.items():
                draft = self.folder / f".{name}.{os.getpid()}"
                draft.write_text(text, encoding="utf-8")
                draft.replace(self.folder / name)

    @contextmanager
    def _read(self) -> Iterator[sqlite3.Connection]:
        self._require_run()
        with self._report_errors(), self._database.read() as database:
            yield database

    @contextmanager
    def _write(self) -> Iterator[sqlite3.Connection]:
        self._require_run()
        with self._report_errors(), self._database.write() as database:
            yield database

    def _require_run(self) -> None:
        if not self.exists:
            raise InputError(f"{self.folder} is not a segviz run: it has no {_DATABASE}.")

    @contextmanager
    def _report_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, msgspec.ValidationError, json.JSONDecodeError) as error:
            raise InputError(f"The run {self.folder} cannot be used: {error}.") from error


def _insert_results(
    database: sqlite3.Connection, plan: RunPlan, results: Iterable[CaseResult]
) -> None:
    rows = [(plan.settings_key, *result.key, encode(result)) for result in results]
    database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", rows)


def _select_verdicts(database: sqlite3.Connection, case: str | None) -> list[Verdict]:
    condition, values = ("", []) if case is None else ('WHERE "case" = ?', [case])
    return list(map(Verdict._make, database.execute(f"SELECT * FROM verdicts {condition}", values)))


def _has_scores(database: sqlite3.Connection) -> bool:
    rows = database.execute("SELECT result FROM results")
    return any(not decode(text, CaseResult).error for (text,) in rows)


def _get_fact(database: sqlite3.Connection, name: str) -> Any:
    row = database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else None


def _set_facts(database: sqlite3.Connection, **facts: object) -> None:
    rows = [(name, encode(value)) for name, value in facts.items()]
    database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
