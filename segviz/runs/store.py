"""A run on disk: one SQLite file, written a case or a verdict at a time. See docs/runs.md."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from segviz.core.errors import InputError
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.datasets.roles import share_observers
from segviz.io.fingerprints import KnownFiles
from segviz.io.options import ROLES
from segviz.runs import admission, copies
from segviz.runs.admission import SavedModel
from segviz.runs.changes import is_same_place
from segviz.runs.database import Database
from segviz.runs.migrations import FORMAT, FREE_SETTINGS, hash_settings
from segviz.runs.model_settings import (
    keep_thresholds,
    make_results_key,
    read_thresholds,
    select_settings,
    write_thresholds,
)
from segviz.runs.plan import RunPlan, get_versions, group_by_model
from segviz.runs.records import CaseResult, Verdict
from segviz.runs.saved_inputs import (
    SavedInputs,
    find_inputs,
    find_origin,
    save_inputs,
    save_origin,
    save_source,
)
from segviz.runs.serialisation import decode, encode, from_plain

_DATABASE = "run.sqlite"


class Store:
    """``notices`` are what the user is to be told about the latest scoring into this run."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._resolved = self.folder.resolve()
        self._database = Database(self.folder / _DATABASE)
        self._claims: dict[str, str] = {}
        self.notices: list[str] = []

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
        """Create the run, or add a plan's models to it. Their cases become those of the plan.

        A run whose settings may change is the app's own, and holds just the plan's models.
        """
        run, versions = self._resolved, versions or get_versions()
        with self._report_errors():
            # The listing comes first, since another process may be creating the same run.
            names = [each.name for each in self.folder.iterdir()] if self.folder.is_dir() else []
            if names and not self.exists:
                raise InputError(
                    f"{self.folder} is not empty and is no segviz run. Choose another folder."
                )
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._database.write() as database:
                saved = _get_inputs(database)
                models = self._load_models(database)
                others = (
                    {} if may_change_settings else self._admit(database, plan, models, versions)
                )
                self.notices = list(_tell_losses(plan, models, may_change_settings))
                inputs = [each for each in saved if each.model in others]
                inputs = list(_follow_references(inputs, plan, models, run))
                inputs += [save_inputs(each, run) for each in plan.inputs]
                if others:  # a model that is scored again keeps its place
                    order = list(dict.fromkeys(each.model for each in (*saved, *inputs)))
                    inputs.sort(key=lambda each: order.index(each.model))
                origins = {model: save_origin(each, run) for model, each in plan.origins.items()}
                self._claims = {} if may_change_settings else _make_claims(plan)
                _replace_by_model(database, "origins", origins, others)
                _replace_by_model(database, "claims", self._claims, others)
                before = _get_fact(database, "settings") or {}
                settings = keep_thresholds(plan.settings, before, others)
                _set_facts(database, settings=settings, inputs=inputs, versions=versions)

    def adopt_names(self, plan: RunPlan) -> RunPlan:
        """Call each model as the run does that has its files.

        A name that is made from a path depends on the other paths of the command.
        """
        if not self.exists:
            return plan
        with self._read() as database:
            models = [each for each in self._load_models(database).values() if each.scored]
        names: dict[str, str] = {}
        for model, own in plan.by_model.items():
            twins = [each.name for each in models if each.has_predictions(own)]
            if len(twins) == 1 and twins[0] not in {*plan.by_model, *names.values()}:
                names[model] = twins[0]
        return plan.rename(names) if names else plan

    def _admit(
        self,
        database: sqlite3.Connection,
        plan: RunPlan,
        models: Mapping[str, SavedModel],
        versions: Mapping[str, str],
    ) -> dict[str, SavedModel]:
        """Refuse a plan that does not fit the run's scores, and give the other models that stay.

        An attempt that scored nothing binds no later one, and makes way for it.
        """
        settings, others = _get_fact(database, "settings"), {}
        # Unlike a file, an array that changed would not mark the other model as stale.
        newcomers = [own for x, own in plan.by_model.items() if plan.has_arrays or x not in models]
        listed = {each.key for saved in models.values() for each in saved.inputs}
        added = group_by_model(x for x in plan.inputs if x.model in models and x.key not in listed)
        for model, saved in models.items():
            clash = _find_other_setting(
                *(write_thresholds(x, {}) for x in (settings, plan.settings))
            )
            if own := plan.by_model.get(model):
                before, now = (select_settings(x, model) for x in (settings, plan.settings))
                clash = clash or _find_other_setting(before, now)
                clash = clash or saved.find_clash_with_own(own, plan.origins.get(model, {}))
            else:
                clash = clash or saved.find_clash_of_votes()
                for new in newcomers:
                    clash = clash or saved.find_clash_with_other(new)
                for new in added.values():
                    clash = clash or saved.find_clash_in_shared_cases(new)
                is_current = versions == get_versions() and plan.has_code
                clash = clash or saved.find_clash_of_versions(versions, is_current)
            if clash and _has_scores(database, model):
                raise InputError(f"{self.folder} {clash}")
            if not (clash or own):
                others[model] = saved
        return others

    def _load_models(self, database: sqlite3.Connection) -> dict[str, SavedModel]:
        run, settings = self._resolved, _get_fact(database, "settings") or {}
        origins, known = (_get_fact(database, name) or {} for name in ("origins", "known_files"))
        models = {}
        for name, own in group_by_model(find_inputs(x, run) for x in _get_inputs(database)).items():
            texts = _select_results(database, settings, name)
            results = {case: decode(text, CaseResult) for case, text in texts.items()}
            origin = find_origin(origins.get(name, {}), run)
            models[name] = SavedModel(name, own, origin, results, known)
        return models

    def load_plan(self) -> RunPlan:
        with self._read() as database:
            settings, saved = _get_fact(database, "settings"), _get_inputs(database)
            origins = _get_fact(database, "origins") or {}
        if settings is None:
            raise InputError(
                f"{self.folder} was stopped before it began. Repeat the command that made it."
            )
        return RunPlan.from_settings(
            share_observers([find_inputs(each, self._resolved) for each in saved]),
            settings,
            {model: find_origin(each, self._resolved) for model, each in origins.items()},
        )

    def load_inputs(self) -> list[CaseInputs]:
        with self._read() as database:
            saved = _get_inputs(database)
        return share_observers([find_inputs(each, self._resolved) for each in saved])

    def plan_others(self, plan: RunPlan, inputs: Sequence[CaseInputs]) -> RunPlan:
        """Plan some of the run's cases under a plan's settings, with their models' thresholds."""
        with self._read() as database:
            settings = _get_fact(database, "settings") or {}
        return plan.with_inputs(inputs).with_thresholds(read_thresholds(settings).by_model)

    def has_other_models(self, plan: RunPlan) -> bool:
        with self._read() as database:
            saved = _get_fact(database, "inputs") or ()
        return any(each["model"] not in plan.by_model for each in saved)

    def load_versions(self) -> dict[str, str]:
        with self._read() as database:
            return dict(_get_fact(database, "versions"))

    def load_limits(self) -> list[str]:
        with self._read() as database:
            return from_plain(_get_fact(database, "limits") or [], list[str])

    def save_limits(self, limits: Sequence[str]) -> None:
        """Limits change no score, so they are not among the settings."""
        with self._write() as database:
            _set_facts(database, limits=list(limits))

    def load_known_files(self) -> KnownFiles:
        with self._read() as database:
            return _get_fact(database, "known_files") or {}

    def save_known_files(self, known: KnownFiles) -> None:
        with self._write() as database:
            _set_facts(
                database, known_files={**(_get_fact(database, "known_files") or {}), **known}
            )

    def load_results(self, plan: RunPlan) -> list[CaseResult]:
        """Load what the run holds of a plan's cases under its settings, in the plan's order."""
        with self._read() as database:
            texts = {
                (model, case): text
                for model in plan.by_model
                for case, text in _select_results(database, plan.settings, model).items()
            }
            return [decode(texts[key], CaseResult) for key in plan.due if key in texts]

    def save_results(self, plan: RunPlan, results: Iterable[CaseResult]) -> None:
        with self._write() as database:
            self._require_claims(database)
            _insert_results(database, plan, results)

    def reset_results(self, plan: RunPlan, results: Iterable[CaseResult] = ()) -> None:
        """Of the plan's cases, hold these results and no others."""
        with self._write() as database:
            self._require_claims(database)
            database.executemany(
                'DELETE FROM results WHERE settings = ? AND model = ? AND "case" = ?',
                [(make_results_key(plan.settings, key[0]), *key) for key in plan.due],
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

    def write_copies(self, make_table: Callable[[], str]) -> None:
        """Write the files that are for people to read. segviz itself reads only the database.

        The table is made while no other process can write, so the last one to end has all models.
        """
        with self._write() as database:
            facts = {name: _get_fact(database, name) for name in ("settings", "versions")}
            settings = json.dumps({"format": FORMAT, **facts}, indent=2)
            texts = {copies.TABLE: make_table(), copies.SETTINGS: settings}
            hashes, notices = copies.write_copies(self.folder, texts, _get_fact(database, "copies"))
            _set_facts(database, copies=hashes)
        self.notices += notices

    def _require_claims(self, database: sqlite3.Connection) -> None:
        """Until a model has its first score, another process may take its place."""
        claims = _get_fact(database, "claims") or {}
        if lost := [model for model in self._claims if claims.get(model) != self._claims[model]]:
            raise InputError(
                f"Another command has begun to score other masks or settings into {self.folder}, "
                f"in the place of {lost[0]}. Choose another folder for one of the two."
            )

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


def _select_results(
    database: sqlite3.Connection, settings: Mapping[str, Any], model: str
) -> dict[str, str]:
    query = 'SELECT "case", result FROM results WHERE settings = ? AND model = ?'
    return dict(database.execute(query, [make_results_key(settings, model), model]))


def _insert_results(
    database: sqlite3.Connection, plan: RunPlan, results: Iterable[CaseResult]
) -> None:
    rows = [(make_results_key(plan.settings, x.model), *x.key, encode(x)) for x in results]
    database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", rows)


def _select_verdicts(database: sqlite3.Connection, case: str | None) -> list[Verdict]:
    condition, values = ("", []) if case is None else ('WHERE "case" = ?', [case])
    return list(map(Verdict._make, database.execute(f"SELECT * FROM verdicts {condition}", values)))


def _has_scores(database: sqlite3.Connection, model: str) -> bool:
    rows = database.execute("SELECT result FROM results WHERE model = ?", [model])
    return any(not decode(text, CaseResult).error for (text,) in rows)


def _find_other_setting(before: dict[str, Any], now: dict[str, Any]) -> str | None:
    for name in sorted({*before, *now} - FREE_SETTINGS):
        old, new = before.get(name), now.get(name)
        if hash_settings({name: old}) != hash_settings({name: new}):  # NaN equals NaN here
            return (
                f"was scored with {name} {_spell_setting(old)}, not {_spell_setting(new)}. "
                "A saved run has one set of settings. To score with others, choose another folder."
            )
    return None


def _spell_setting(value: object) -> str:
    """Write a setting in words, or as one would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping):
        parts = [f"{key}={_spell_setting(each)}" for key, each in value.items()]
        return f"({', '.join(parts)})" if parts else "unset"
    if isinstance(value, list | tuple):
        return ",".join(map(_spell_setting, value)) or "unset"
    return "unset" if value is None else str(value)


def _make_claims(plan: RunPlan) -> dict[str, str]:
    """For each model, make a text that differs between commands which cannot share a run."""
    return {
        model: hash_settings(
            {role: sorted(map(str, admission.list_folders(own, role))) for role in ROLES}
            | {"settings": make_results_key(plan.settings, model)}
        )
        for model, own in plan.by_model.items()
    }


def _tell_losses(
    plan: RunPlan, models: Mapping[str, SavedModel], may_change_settings: bool
) -> Iterator[str]:
    for model, own in plan.by_model.items():
        if (saved := models.get(model)) and saved.scored:
            yield from saved.tell_dropped(own)
            if not may_change_settings:
                yield from saved.tell_replaced(own, plan.origins.get(model, {}))


def _follow_references(
    others: list[SavedInputs], plan: RunPlan, models: Mapping[str, SavedModel], run: Path
) -> Iterator[SavedInputs]:
    """Where a model's reference or roi has moved or been corrected, so has that of the others."""
    before = {each.key: each.sources for model in models.values() for each in model.inputs}
    moves = defaultdict(list)
    for each in plan.inputs:
        for role in admission.SHARED_ROLES:
            old, new = before.get(each.key, {}).get(role), each.sources.get(role)
            if old and new and not is_same_place(old, new):
                moves[each.case].append((role, old, new))
    for other in others:
        own = before[other.model, other.case]
        followed = {
            role: save_source(new, run)
            for role, old, new in moves[other.case]
            if role in own and is_same_place(own[role], old)
        }
        yield replace(other, sources={**other.sources, **followed})


def _get_inputs(database: sqlite3.Connection) -> list[SavedInputs]:
    return from_plain(_get_fact(database, "inputs") or [], list[SavedInputs])


def _replace_by_model(
    database: sqlite3.Connection, name: str, own: Mapping[str, object], others: Container[str]
) -> None:
    before = _get_fact(database, name) or {}
    kept = {model: value for model, value in before.items() if model in others}
    _set_facts(database, **{name: {**kept, **own}})


def _get_fact(database: sqlite3.Connection, name: str) -> Any:
    row = database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else None


def _set_facts(database: sqlite3.Connection, **facts: object) -> None:
    rows = [(name, encode(value)) for name, value in facts.items()]
    database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
