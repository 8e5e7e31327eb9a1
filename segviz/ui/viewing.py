"""``sv.view``: the viewer or Review, from a notebook or a script."""

import os
import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from segviz import results
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey
from segviz.core.messages import Option
from segviz.io.datasets.dataset_json import add_dataset_names
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.datasets.listing import is_cohort, list_one_case
from segviz.io.option_help import show_read_options
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskLike
from segviz.metrics.registry import is_built_in
from segviz.metrics.tolerance import TauLike
from segviz.runs.open_case import OpenCase
from segviz.scoring.pair import Pair
from segviz.scoring.settings import MetricsLike, ScoreSettings
from segviz.ui.case_view.panel_choice import PanelChoice
from segviz.ui.serving.background import Server
from segviz.ui.serving.endpoint import LOOPBACK, Endpoint
from segviz.ui.state.cases import CaseChoice, name_case
from segviz.ui.state.views import ScoringView
from segviz.ui.viewer.panel_metrics import PanelMetrics

if TYPE_CHECKING:
    from segviz.results.for_app import Handover
    from segviz.ui.notebook import NotebookViewer
    from segviz.ui.state.access import Launch


@show_read_options()
def view(
    reference: MaskLike,
    prediction: MaskLike | None = None,
    metrics: MetricsLike = None,
    *,
    image: MaskLike | None = None,
    tau: TauLike = None,
    label: LabelKey | None = None,
    smooth: float = 0,
    browser: bool | None = None,
    port: int | None = None,
    url: str | None = None,
    **options: Any,
) -> "NotebookViewer | Server":
    """Show the three panels of a pair, or open Review on results.

    In a notebook, a pair appears in the cell, which needs the extra ``notebook``. Everything else
    is served by the app. A script then waits until you press Ctrl+C, and a notebook or a prompt
    goes on.

    Parameters
    ----------
    reference : path, array, tensor, image, Segmentation or Results
        The mask that is taken to be true, or results to review. Results that are not saved yet are
        saved in your data folder, so that verdicts last. Their ``verdicts`` then follow the app's.
    prediction : path, array, tensor, image or Segmentation, optional
        The mask or probability map to show. It is copied, so you may change it afterwards.
    metrics : str, Metric or a list of those, optional
        The metrics of the panels, from left to right. The default is Dice, clDice and surface Dice.
    image : path, array, tensor or image, optional
        The scan or photograph to draw behind the masks.
    tau, smooth
        As in :func:`score`.
    label : int or str, optional
        The label to begin with. The default is the one with most wrong voxels.
    browser : bool, optional
        ``True`` opens the app in a browser, also from a notebook. ``False`` opens none.
    port : int, optional
        The app's port. The default is the first free one from 8501.
    url : str, optional
        Behind a proxy, the app's address in your browser. It may hold ``{port}``. The default is
        the environment variable ``SEGVIZ_URL``.
    **options

    Returns
    -------
    NotebookViewer or Server
        A viewer has the ``label``, ``tau`` and ``pair`` that are on show. A server has a ``link``
        and ``stop()``.

    Examples
    --------
    >>> import segviz as sv
    >>> sample = sv.data.abdomen()
    >>> sv.view(*sample.masks, image=sample.image, tau=2)  # doctest: +SKIP
    """
    is_notebook = _is_notebook()
    address = os.environ.get("SEGVIZ_ADDRESS", LOOPBACK)
    endpoint = Endpoint(port, address, url or os.environ.get("SEGVIZ_URL"))
    if prediction is None:
        has_settings = options or smooth or any(x is not None for x in (metrics, image, tau, label))
        if has_settings or not isinstance(reference, results.Results):
            raise InputError("Give a reference and a prediction, or results and no other setting.")
        make_launch = partial(_launch_review, results.hand_over(reference))
    else:
        read_options = ReadOptions(**options)
        settings = ScoreSettings.of(
            metrics,
            tau,
            smooth,
            protocol=read_options.get_protocol(),
            instances=read_options.instances,
        )
        inputs = _copy_inputs(reference, prediction, image, read_options)
        opened = _open_case(inputs, settings, read_options)
        first = opened.choose_first_label() if label is None else opened.pair(label).label
        panels = _list_panels(settings, opened.pair(first)) if metrics else []
        if is_notebook and not browser:
            from segviz.ui.notebook import NotebookViewer  # which needs the extra

            return NotebookViewer(opened, settings, first, ScoringView(panels=panels))
        if own := [x for x, metric in settings.metrics.items() if not is_built_in(metric)]:
            raise InputError(
                f"The app has no panel for a metric of your own, such as {own[0]}. Leave it out, "
                "or view the pair in a notebook's cell."
            )
        # The roi travels among the inputs.
        read_options = replace(read_options, roi=inputs.roi)
        make_launch = partial(_launch_pair, inputs, settings, read_options, first, panels)
    server = Server(make_launch, endpoint, not is_notebook if browser is None else browser)
    if not (is_notebook or hasattr(sys, "ps1") or sys.flags.interactive):
        print(f"{server}. Press Ctrl+C to go on.", flush=True)
        server.wait()
    return server


def _is_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def _copy_inputs(
    reference: MaskLike, prediction: MaskLike, image: MaskLike | None, options: ReadOptions
) -> CaseInputs:
    is_many = not isinstance(reference, list | tuple) and is_cohort(reference, options)
    listed = [] if is_many else list_one_case(reference, prediction, image, options)
    if len(listed) != 1:
        raise InputError(
            "These are several cases or models. Give one pair, or review them all with "
            "view(evaluate(...))."
        )
    (inputs,) = listed
    copies: dict[str, Any] = {role: source.copy() for role, source in inputs.sources.items()}
    return replace(inputs, **copies)


def _open_case(inputs: CaseInputs, settings: ScoreSettings, options: ReadOptions) -> OpenCase:
    options.parse_thresholds().require_models([inputs.model])
    opened = OpenCase.read(inputs, add_dataset_names([inputs], options))
    settings.tolerances.check(opened.case.grid)
    if opened.image_error:
        raise InputError(*opened.image_error, " Or leave ", Option("image"), " out.")
    return opened


def _list_panels(settings: ScoreSettings, pair: Pair) -> list[str]:
    """Refuse a metric in whose place the viewer would silently show another."""
    panels = list(settings.metrics)
    companions = {spec for metric in settings.metrics.values() for spec in metric.companions}
    view, defaults = ScoringView(panels=panels), PanelMetrics.of_settings(settings)
    choice = PanelChoice(view, defaults, settings, pair)
    for spec in panels:
        if spec in choice.specs or spec in companions:
            continue
        if spec in choice.offered:
            raise InputError(f"The viewer has {len(choice.specs)} panels, so leave out {spec}.")
        raise InputError(
            f"{spec} has no picture of these masks, and so no panel. Get its value from score(), "
            f"and choose the panels from {', '.join(choice.offered)}."
        )
    return panels


def _launch_pair(
    inputs: CaseInputs, settings: ScoreSettings, options: ReadOptions, label: int, panels: list[str]
) -> "Launch":
    from segviz.ui.state.access import Launch  # which loads Streamlit

    title = name_case(inputs.reference, inputs.model)
    masks = inputs.reference, inputs.prediction, inputs.image
    choice = CaseChoice("python", title, *masks, options, settings.tolerances, label)
    return Launch([choice], settings, panels=panels)


def _launch_review(handover: "Handover") -> "Launch":
    from segviz.ui.state.access import Launch
    from segviz.ui.state.cohorts import Cohort

    cohort = Cohort.of_handover(handover)
    return Launch([], handover.plan.score_settings, {cohort.id: cohort}, opens_on_review=True)
