"""A run on disk: one SQLite file, written a case or a verdict at a time. See docs/runs.md."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segviz.core.errors import InputError
from segviz.io.datasets.inputs import CaseInputs, Input
from segviz.io.file import File, locate
from segviz.runs.plan import RunPlan, current_versions
from segviz.runs.records import CaseResult

FORMAT = 1
_DATABASE = "run.sqlite"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    settings TEXT, model TEXT, "case" TEXT, record TEXT NOT NULL,
    PRIMARY KEY (settings, model, "case"));
CREATE TABLE IF NOT EXISTS verdicts (
    model TEXT, "case" TEXT, structure TEXT,
    verdict TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', inputs TEXT NOT NULL,
    PRIMARY KEY (model, "case", structure));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


Key = tuple[str, str, str]  # model, case and structure


@dataclass(frozen=True)
class Verdict:
    """``inputs`` identifies the masks as they were when it was given."""

    verdict: str = ""
    note: str = ""
    inputs: str = ""


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._resolved = self.folder.resolve()

    @property
    def exists(self) -> bool:
        return (self.folder / _DATABASE).is_file()

    def begin(self, job: RunPlan, *, may_change_settings: bool = False) -> None:
        """Create the run, or take it up again with this job's cases."""
        with self._guarded():
            if not self.exists and self.folder.is_dir() and any(self.folder.iterdir()):
                raise InputError(
                    f"{self.folder} is not empty and is no segviz run. Choose another folder."
                )
            self.folder.mkdir(parents=True, exist_ok=True)
        with self._connected(creates=True) as database:
            database.executescript(_SCHEMA)
            database.execute("BEGIN IMMEDIATE")
            before, settings = (
                self._fact(database, "settings"),
                json.loads(json.dumps(job.settings)),
            )
            if (
                before
                and _fingerprint(before) != _fingerprint(settings)
                and not may_change_settings
            ):
                name = min(
                    name
                    for name in {*before, *settings} - {"roi"}
                    if before.get(name) != settings.get(name)
                )
                raise InputError(
                    f"{self.folder} was scored with {name} {before.get(name)}, not "
                    f"{settings.get(name)}. A run never mixes settings: repeat its own, or "
                    "choose another folder."
                )
            entries = [self._plain(entry) for entry in job.entries]
            self._set_facts(
                database, settings=settings, entries=entries, versions=current_versions()
            )

    def job(self) -> RunPlan:
        with self._connected() as database:
            settings, entries = (self._fact(database, name) for name in ("settings", "entries"))
        if settings is None:
            raise InputError(
                f"{self.folder} was stopped before it began. Repeat the command that made it."
            )
        return RunPlan.from_settings([self._entry(plain) for plain in entries], settings)

    def fact(self, name: str) -> Any:
        with self._connected() as database:
            return self._fact(database, name)

    def set_facts(self, **facts: Any) -> None:
        with self._connected() as database:
            self._set_facts(database, **facts)

    def records(self, job: RunPlan) -> dict[tuple[str, str], CaseResult]:
        with self._connected() as database:
            rows = database.execute(
                "SELECT record FROM records WHERE settings = ?", [_fingerprint(job.settings)]
            )
            return {
                (record := CaseResult.from_plain(json.loads(text))).key: record for (text,) in rows
            }

    def keep(self, job: RunPlan, records: Iterable[CaseResult]) -> None:
        settings = _fingerprint(job.settings)
        rows = [(settings, *record.key, json.dumps(record.to_plain())) for record in records]
        with self._connected() as database:
            database.executemany("REPLACE INTO records VALUES (?, ?, ?, ?)", rows)

    def verdicts(self) -> dict[Key, Verdict]:
        with self._connected() as database:
            rows = database.execute("SELECT * FROM verdicts WHERE verdict != '' OR note != ''")
            return {row[:3]: Verdict(*row[3:]) for row in rows}

    def judge(
        self, key: Key, inputs: str, verdict: str | None = None, note: str | None = None
    ) -> None:
        """Only what is given is written, so that two tabs do not undo each other."""
        with self._connected() as database:
            database.execute(
                """INSERT INTO verdicts VALUES
                    (:model, :name, :structure,
                     coalesce(:verdict, ''), coalesce(:note, ''), :inputs)
                ON CONFLICT DO UPDATE SET
                    verdict = coalesce(:verdict, verdict),
                    note = coalesce(:note, note),
                    inputs = iif(:verdict IS NULL, inputs, :inputs)""",
                dict(
                    zip(("model", "name", "structure"), key, strict=True),
                    verdict=verdict,
                    note=note,
                    inputs=inputs,
                ),
            )

    def write_copy(self, name: str, text: str) -> None:
        """A file for people to read. segviz itself reads only the database."""
        draft = self.folder / f".{name}.{os.getpid()}"
        with self._guarded():
            draft.write_text(text, encoding="utf-8")
            draft.replace(self.folder / name)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The run {self.folder} cannot be used: {error}.") from error

    @contextmanager
    def _connected(self, *, creates: bool = False) -> Iterator[sqlite3.Connection]:
        if not (creates or self.exists):
            raise InputError(f"{self.folder} is not a segviz run: it has no {_DATABASE}.")
        with (
            self._guarded(),
            closing(sqlite3.connect(self.folder / _DATABASE, timeout=30)) as database,
        ):
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(
                    f"{self.folder} has format {found}, from a newer segviz. Upgrade to open it."
                )
            with database:
                yield database

    @staticmethod
    def _fact(database: sqlite3.Connection, name: str) -> Any:
        row = database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row and json.loads(row[0])

    @staticmethod
    def _set_facts(database: sqlite3.Connection, **facts: Any) -> None:
        database.executemany(
            "REPLACE INTO facts VALUES (?, ?)",
            [(name, json.dumps(value)) for name, value in facts.items()],
        )

    def _plain(self, entry: CaseInputs) -> dict[str, Any]:
        paths = {role: source and self._places(source) for role, source in entry.inputs.items()}
        return {"model": entry.model, "case": entry.case, "columns": dict(entry.columns), **paths}

    def _places(self, source: Input) -> list[str]:
        """Relative, for a project that moves, and absolute, for a run that moves alone."""
        if source.path is None:
            return [source.name]
        member = f":{source.member}" if isinstance(source, File) and source.member else ""
        places = [os.path.abspath(source.path)]  # noqa: PTH100
        with suppress(ValueError):  # another drive
            places.insert(
                0, Path(os.path.relpath(source.path.resolve(), self._resolved)).as_posix()
            )
        return [place + member for place in places]

    def _entry(self, plain: Mapping[str, Any]) -> CaseInputs:
        def found(places: list[str] | None) -> Input | None:
            paths = [os.path.normpath(self._resolved / place) for place in places or ()]
            return locate(next(filter(os.path.exists, paths), paths[-1])) if paths else None

        inputs = {role: found(plain[role]) for role in ("reference", "prediction", "image", "roi")}
        return CaseInputs(plain["model"], plain["case"], **inputs, columns=plain["columns"])


def _fingerprint(settings: Mapping[str, Any]) -> str:
    """The roi is left out: it is an input, with a digest of its own."""
    decisive = {name: value for name, value in settings.items() if name != "roi"}
    return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:16]
