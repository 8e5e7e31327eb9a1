"""The one saved setting in which the models of a run may differ: the threshold of their maps."""

from collections.abc import Container, Mapping
from typing import Any

from segviz.core.model_thresholds import ModelThresholds
from segviz.core.probability import HALF
from segviz.io.options import MODEL_THRESHOLDS
from segviz.runs.migrations import hash_settings

Settings = Mapping[str, Any]


def read_thresholds(settings: Settings) -> ModelThresholds:
    return ModelThresholds(settings.get("threshold", HALF), settings.get(MODEL_THRESHOLDS, {}))


def write_thresholds(settings: Settings, by_model: Mapping[str, float | None]) -> dict[str, Any]:
    """Give the settings with these thresholds of single models, and no others."""
    shared = {name: value for name, value in settings.items() if name != MODEL_THRESHOLDS}
    return shared | {MODEL_THRESHOLDS: dict(sorted(by_model.items()))} if by_model else shared


def select_settings(settings: Settings, model: str) -> dict[str, Any]:
    """Give the settings under which a model would have been scored alone."""
    own, shared = read_thresholds(settings).by_model, write_thresholds(settings, {})
    return shared | {"threshold": own[model]} if model in own else shared


def make_results_key(settings: Settings, model: str) -> str:
    """Make the key of a model's saved results. No other model's threshold changes it."""
    return hash_settings(select_settings(settings, model))


def keep_thresholds(settings: Settings, saved: Settings, models: Container[str]) -> dict[str, Any]:
    """Add the thresholds that some ``models`` have in the ``saved`` settings."""
    kept = {model: x for model, x in read_thresholds(saved).by_model.items() if model in models}
    return write_thresholds(settings, {**read_thresholds(settings).by_model, **kept})
