"""What the viewer reports, checked before Python acts on it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from segviz.ui.viewer.records import ViewerScene

EVENTS = "tau", "strokes", "label", "threshold", "overview", "metric", "object"


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Handlers:
    """``on_tau`` gets the tolerance, and whether it is meant for all labels."""

    on_tau: Callable[[float, bool], None] = _ignore
    on_strokes: Callable[[list[Any]], None] = _ignore
    on_label: Callable[[int], None] = _ignore
    on_threshold: Callable[[float], None] = _ignore
    on_all_labels: Callable[[bool], None] = _ignore
    on_metric: Callable[[int, str], None] = _ignore
    on_object: Callable[[str], None] = _ignore

    def take(self, event: str, value: object, scene: ViewerScene) -> None:
        match event, value:
            case "tau", {"value": int(tau) | float(tau), "forAll": bool(for_all)}:
                if 0 <= tau < math.inf:
                    self.on_tau(float(tau), for_all)
            case "strokes", list(strokes):
                self.on_strokes(strokes)
            case "label", int(label):
                self.on_label(label)
            case "threshold", {"value": int(threshold) | float(threshold)} if 0 <= threshold <= 1:
                self.on_threshold(float(threshold))
            case "overview", {"isShown": bool(is_shown)}:
                self.on_all_labels(is_shown)
            case "metric", {"position": int(position), "spec": str(spec)}:
                is_offered = any(choice.spec == spec for choice in scene.metric_choices)
                if is_offered and 0 <= position < len(scene.panels):
                    self.on_metric(position, spec)
            case "object", {"key": str(key)}:
                self.on_object(key)
