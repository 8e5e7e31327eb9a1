"""The runs that the app saves unasked in the user's data folder, so that verdicts last."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from segviz.core.errors import InputError
from segviz.io.datasets.inputs import CaseKey
from segviz.io.options import ROLES
from segviz.io.sources import MaskSource
from segviz.runs.admission import list_folders
from segviz.runs.gathering import RunFiles, carry_verdicts
from segviz.runs.origins import has_lost_files
from segviz.runs.plan import RunPlan
from segviz.runs.records import Verdict
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts


def open_default_store(plan: RunPlan) -> Store | None:
    """Begin the run of this reference and these models, with the verdicts given on their files.

    There is none if the data folder cannot be written, or if a mask is an upload or an array.
    """
    if not all(source.path for each in plan.inputs for source in each.scored_sources.values()):
        return None
    _require_files(plan)
    try:
        _locate_runs().parent.mkdir(0o700, parents=True, exist_ok=True)
        store = Store(_locate_runs() / _name_run(plan))
        store.begin(plan, may_change_settings=True)
        gather_verdicts(store, plan)
    except (OSError, InputError):
        return None
    return store


def choose_store_by_content(plan: RunPlan, stamps: Mapping[CaseKey, str]) -> Store:
    """Name a run for results from Python. The same masks and settings find their verdicts again.

    A case's stamp stands for masks that were not kept, so that two epochs do not share a run.
    """

    def identify(source: MaskSource, key: CaseKey) -> object:
        if not source.is_kept:
            return stamps.get(key)
        return source.path or source.compute_fingerprint({})

    inputs = [
        (each.key, [identify(x, each.key) for x in each.scored_sources.values()])
        for each in plan.inputs
    ]
    try:
        _locate_runs().parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        raise InputError(
            f"{_locate_runs().parent} cannot be written, so verdicts would be lost. Save the "
            "results elsewhere first, with results.save(folder)."
        ) from None
    return Store(_locate_runs() / _hash(repr((plan.settings_key, inputs))))


def identify_run(store: Store) -> str:
    """Make a short id that no run in another folder has."""
    return _hash(str(store.folder.resolve()))


def gather_verdicts(store: Store, plan: RunPlan) -> int:
    """Take the verdicts on a plan's files from the data folder's other runs, and count them."""
    found: list[Verdict] = []
    ours = RunFiles(plan.inputs, store.load_known_files())
    for other in _list_runs():
        if identify_run(other) != identify_run(store):
            with suppress(InputError):  # a run that is damaged, or from a newer segviz
                if verdicts := other.load_verdicts():
                    found += carry_verdicts(verdicts, RunFiles(other.load_inputs(), {}), ours)
    return Verdicts(store).merge(found)


def _locate_runs() -> Path:
    return user_data_path("segviz", appauthor=False) / "runs"


def _list_runs() -> list[Store]:
    """The run that was written last comes first, since verdicts of format 1 have no time."""
    times = {}
    for path in _locate_runs().glob("*/run.sqlite"):
        with suppress(OSError):
            times[path.parent] = path.stat().st_mtime_ns
    return [Store(folder) for folder in sorted(times, key=times.__getitem__, reverse=True)]


def _require_files(plan: RunPlan) -> None:
    for own in plan.by_model.values():
        if all(map(has_lost_files, own)):
            lost = next(each for each in own[0].scored_sources.values() if each.is_gone)
            raise InputError(f"{lost.name} does not exist. Check the path.")


def _name_run(plan: RunPlan) -> str:
    parts = []
    for model, own in plan.by_model.items():
        if origin := plan.origins.get(model):
            roles = ROLES if "reference" in origin else ["manifest"]
            places = [str(Path(origin[role]).resolve()) for role in roles]
        else:
            places = [repr(sorted(map(str, list_folders(own, role)))) for role in ROLES]
        parts.append((model, places))
    return _hash(repr(parts))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
