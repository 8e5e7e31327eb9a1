"""See why a segmentation scores what it does."""

from typing import TYPE_CHECKING

import lazy_loader

from segviz import losses
from segviz.api import confusion, evaluate, explain, load, score, sweep
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.segmentation import Segmentation
from segviz.metrics.base import Metric, Score
from segviz.metrics.registry import METRICS
from segviz.scoring.pair import Pair

__version__ = "0.2.0"
__all__ = [
    "Evaluator",
    "Grid",
    "InputError",
    "Metric",
    "Pair",
    "Results",
    "Score",
    "Segmentation",
    "confusion",
    "data",
    "evaluate",
    "explain",
    "load",
    "losses",
    "plot",
    "report",
    "save_error_map",
    "save_error_maps",
    "score",
    "sweep",
    "view",
]

if TYPE_CHECKING:
    from segviz import data, report
    from segviz.metrics.boundary import *  # noqa: F403
    from segviz.metrics.calibration import *  # noqa: F403
    from segviz.metrics.geometry import *  # noqa: F403
    from segviz.metrics.lesions import *  # noqa: F403
    from segviz.metrics.localisation import *  # noqa: F403
    from segviz.metrics.objects import *  # noqa: F403
    from segviz.metrics.overlap import *  # noqa: F403
    from segviz.metrics.paths import *  # noqa: F403
    from segviz.metrics.soft import *  # noqa: F403
    from segviz.metrics.topology import *  # noqa: F403
    from segviz.metrics.trees import *  # noqa: F403
    from segviz.results import Results
    from segviz.training.evaluator import Evaluator
    from segviz.ui.viewing import view
    from segviz.viz.error_maps import save_error_map, save_error_maps
    from segviz.viz.figures import plot
else:
    # Each metric is public under the name of its class, without a line of its own here.
    globals().update({kind.__name__: kind for kind in METRICS.values()})
    __all__ += [kind.__name__ for kind in METRICS.values()]
    # Most of these need pandas or Plotly, which take longer to load than all the rest.
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        ["data", "report"],
        {
            "results": ["Results"],
            "training.evaluator": ["Evaluator"],
            "ui.viewing": ["view"],
            "viz.figures": ["plot"],
            "viz.error_maps": ["save_error_map", "save_error_maps"],
        },
    )

    def __dir__():
        return sorted({*globals(), *__all__})
