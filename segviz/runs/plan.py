"""What a run is to score, and how."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from segviz.core.consensus import Consensus
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.model_thresholds import ModelThresholds
from segviz.io.alias_table import Aliases
from segviz.io.datasets import roles
from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.file import File, Folder
from segviz.io.label_table import LabelTable
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskSource, holds_annotations
from segviz.metrics.custom import Declaration, SavedMetric
from segviz.metrics.registry import parse_metric
from segviz.metrics.tolerance import Tolerances
from segviz.runs.migrations import hash_settings
from segviz.runs.model_settings import read_thresholds, write_thresholds
from segviz.runs.origins import Origin, find_edited, list_again, stamp_origins
from segviz.runs.serialisation import from_plain, to_plain
from segviz.scoring.average import Average
from segviz.scoring.settings import ScoreSettings

MISSING_CHOICES = ("skip", "empty")


@cache
def get_versions() -> dict[str, str]:
    """Return the versions of segviz and of the libraries on which a score depends."""
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-image")}
    return {"segviz": version("segviz-diagnostics"), **libraries}


@dataclass(frozen=True)
class RunPlan:
    """Each case has its own region of interest, so ``read_options.roi`` is only a name.

    ``origins`` say, by model, where its cases were listed.
    """

    inputs: Sequence[CaseInputs]
    score_settings: ScoreSettings
    read_options: ReadOptions
    missing: str = "skip"
    origins: Mapping[str, Origin] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.missing not in MISSING_CHOICES:
            choices = " or ".join(MISSING_CHOICES)
            raise InputError(f"missing must be {choices}, not {self.missing!r}.")

    @classmethod
    def of(
        cls,
        inputs: Sequence[CaseInputs],
        settings: ScoreSettings,
        options: ReadOptions,
        missing: str = "skip",
    ) -> "RunPlan":
        """Make a plan whose options hold no array, and whose table of names has been read."""
        options.parse_thresholds().require_models(group_by_model(inputs))
        names = None if options.names is None else options.label_table
        options = replace(options, roi=_name_roi(options.roi), names=names)
        return cls(inputs, settings, state_least_scores(inputs, options), missing)

    @lazy
    def due(self) -> dict[CaseKey, CaseInputs]:
        """The inputs that get rows."""
        return {
            each.key: each
            for each in self.inputs
            if each.reference
            and (each.prediction or (self.missing == "empty" and not each.is_observer))
        }

    @lazy
    def by_model(self) -> dict[str, list[CaseInputs]]:
        return group_by_model(self.inputs)

    @lazy
    def observers(self) -> list[str]:
        return roles.list_observers(self.inputs)

    @property
    def consensus(self) -> Consensus | None:
        return self.inputs[0].consensus if self.inputs else None

    def with_observers(
        self, observers: str | Iterable[str] | None, consensus: str | None
    ) -> "RunPlan":
        """Mark these predictions as people's, and score against their ``consensus``, if any."""
        names = [observers] if isinstance(observers, str) else list(map(str, observers or ()))
        roles.check_observers(list(self.by_model), names)
        if method := None if consensus is None else Consensus.of(consensus):
            roles.check_consensus(names, has_instances=self.read_options.instances)
        return (
            replace(self, inputs=roles.assign_roles(self.inputs, names, method)) if names else self
        )

    def relist(self) -> "RunPlan":
        """List the folders or the manifest again. A model without an origin keeps its cases."""
        inputs, origins = list_again(self.inputs, self.origins, self.read_options)
        return self if inputs == list(self.inputs) else self.with_inputs(inputs, origins)

    def with_inputs(
        self, inputs: Sequence[CaseInputs], origins: Mapping[str, Origin] | None = None
    ) -> "RunPlan":
        plan = replace(self, inputs=inputs, origins=origins or {})
        vars(plan)["settings"] = self.settings  # under which the saved results lie
        return plan

    def find_added(self) -> list[CaseKey]:
        """Name the cases that :meth:`relist` would add, or for which it would find a prediction."""
        try:
            stamp = stamp_origins(self.origins)
            last_stamp, added = vars(self).get("_added", ([], []))
            if stamp != last_stamp:
                added = [
                    key
                    for key, each in self.relist().due.items()
                    if key not in self.due or (each.prediction and not self.due[key].prediction)
                ]
                vars(self)["_added"] = stamp, added
        except (InputError, OSError):  # relist() tells why
            return []
        return list(added)

    def find_edited(self) -> set[CaseKey]:
        """Name the cases whose rows in a manifest are no longer those that were listed."""
        origins = {model: each for model, each in self.origins.items() if "manifest" in each}
        try:
            stamp = stamp_origins({x: {"manifest": origins[x]["manifest"]} for x in origins})
            last_stamp, edited = vars(self).get("_edited", ([], set()))
            if stamp != last_stamp:
                inputs = [each for each in self.inputs if each.model in origins]
                edited = find_edited(inputs, origins, self.read_options)
                vars(self)["_edited"] = stamp, edited
        except (InputError, OSError):  # a run may be read far from its manifest
            return set()
        return set(edited)

    def rename(self, names: Mapping[str, str]) -> "RunPlan":
        inputs = [replace(x, model=names.get(x.model, x.model)) for x in self.inputs]
        inputs = roles.share_observers(inputs)
        plan = self.with_inputs(inputs, {names.get(x, x): self.origins[x] for x in self.origins})
        own = read_thresholds(self.settings).by_model
        return plan.with_thresholds({names.get(x, x): own[x] for x in own}) if own else plan

    def with_thresholds(self, by_model: Mapping[str, float | None]) -> "RunPlan":
        """Replace the thresholds that single models have. All other settings stay as written."""
        settings = write_thresholds(self.settings, by_model)
        options = replace(self.read_options, threshold=read_thresholds(settings).to_option())
        plan = replace(self, read_options=options)
        vars(plan)["settings"] = settings
        return plan

    @property
    def has_code(self) -> bool:
        """A run that was opened again lacks the code of a user's metrics."""
        return not any(isinstance(x, SavedMetric) for x in self.score_settings.metrics.values())

    @property
    def can_be_scored(self) -> bool:
        """A run that was opened again may also lack masks that came as arrays."""
        sources = (source for each in self.inputs for source in each.scored_sources.values())
        return self.has_code and all(source.is_kept for source in sources)

    @lazy
    def dropped(self) -> set[CaseKey]:
        """The cases without masks in a run that has kept those of others, as an Evaluator's has."""
        lacking = {
            key
            for key, each in self.due.items()
            if not all(source.is_kept for source in each.scored_sources.values())
        }
        return lacking if len(lacking) < len(self.due) else set()

    @property
    def has_arrays(self) -> bool:
        return any(source.is_in_memory for each in self.inputs for source in each.sources.values())

    def detach(self) -> "RunPlan":
        """Return a plan that holds a copy of each array, in place of the caller's own."""
        if not self.has_arrays:
            return self
        detach = cache(lambda source: source.detach())  # once, though models share their reference
        inputs = [
            replace(each, **{role: detach(source) for role, source in each.sources.items()})
            for each in self.inputs
        ]
        return replace(self, inputs=roles.share_observers(inputs))

    @lazy
    def settings_key(self) -> str:
        return hash_settings(self.settings)

    @lazy
    def settings(self) -> dict[str, Any]:
        """All but the inputs, as plain data."""
        scoring = self.score_settings
        settings = {
            "metrics": list(scoring.metrics),
            "tau": str(scoring.tolerances) or None,
            "smooth": float(scoring.smooth),
            "include_background": scoring.include_background,
            "average": scoring.average,
            **self.read_options.to_settings(),
            "missing": self.missing,
        }
        if self.consensus:
            settings["consensus"] = self.consensus
        if custom := scoring.custom_metrics:
            settings["custom_metrics"] = {name: Declaration.of(custom[name]) for name in custom}
        plain: dict[str, Any] = to_plain(settings)
        return plain

    @classmethod
    def from_settings(
        cls,
        inputs: Sequence[CaseInputs],
        settings: Mapping[str, Any],
        origins: Mapping[str, Origin],
    ) -> "RunPlan":
        rest = write_thresholds(settings, {})
        rest["threshold"] = read_thresholds(settings).to_option()
        rest.pop("consensus", None)  # which the inputs have
        custom = from_plain(rest.pop("custom_metrics", {}), dict[str, Declaration])
        smooth, missing = rest.pop("smooth"), rest.pop("missing")
        protocol = ReadOptions(protocol=rest.get("protocol")).get_protocol()
        metrics = {
            column: SavedMetric(custom[column])
            if column in custom
            else parse_metric(column, smooth, protocol.parameters if protocol else None)
            for column in rest.pop("metrics")
        }
        tolerances = Tolerances.of(rest.pop("tau"))
        average = Average(rest.pop("average", Average.ROWS))
        scoring = ScoreSettings(
            metrics, tolerances, smooth, rest.pop("include_background"), average, protocol
        )
        if "names" in rest:
            rest["names"] = from_plain(rest["names"], LabelTable)
        rest["aliases"] = from_plain(rest.get("aliases", ()), Aliases)
        plan = cls(inputs, scoring, ReadOptions(**rest), missing, origins)
        # The results lie under the settings as they were written, not as they would be today.
        vars(plan)["settings"] = settings
        return plan


def group_by_model(inputs: Iterable[CaseInputs]) -> dict[str, list[CaseInputs]]:
    groups: dict[str, list[CaseInputs]] = {}
    for each in inputs:
        groups.setdefault(each.model, []).append(each)
    return groups


def state_least_scores(inputs: Iterable[CaseInputs], options: ReadOptions) -> ReadOptions:
    """Give each model of annotations a threshold of its own, where its default of 0 applies.

    A saved run then tells that default from a typed 0.5, which is the default of maps. A model
    that mixes annotations with other files, which may be maps, keeps both defaults.
    """
    usual, of_detections = options.parse_thresholds(), ModelThresholds.of(options.threshold, 0)
    stated = usual
    for model, own in group_by_model(inputs).items():
        are_drawn = {holds_annotations(each.prediction) for each in own if each.prediction}
        if True in are_drawn and of_detections.get(model) != usual.get(model):
            stated = stated.with_model(model, None if False in are_drawn else 0.0)
    return options if stated is usual else replace(options, threshold=stated.to_option())


def _name_roi(roi: object) -> str | None:
    if roi is None:
        return None
    if isinstance(roi, File | Folder | MaskSource):
        return roi.name
    return os.fspath(roi) if isinstance(roi, str | os.PathLike) else "an array"
