"""The viewer as a widget for Jupyter, VS Code and Colab. It needs no server and no port."""

from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
from isal import isal_zlib

from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey
from segviz.formatting.text import format_label
from segviz.metrics.tolerance import TauLike, Tolerances
from segviz.runs.open_case import OpenCase
from segviz.scoring.pair import Pair
from segviz.scoring.settings import ScoreSettings
from segviz.ui.case_view.panel_choice import PanelChoice
from segviz.ui.state.views import CaseView, ScoringView
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.events import Handlers
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import ViewerScene
from segviz.ui.viewer.scene import SceneBuilder
from segviz.ui.viewer.scripts import VIEWER_STYLES, list_modules, read_static
from segviz.ui.viewer.wire import encode_json

try:
    import traitlets
    from anywidget import AnyWidget
except ImportError:
    raise InputError(
        "The viewer in a cell needs an extra. In the segviz folder, run pip install "
        '".[notebook]", and then reload the notebook\'s page.'
    ) from None


@cache
def _read_modules() -> dict[str, str]:
    return {name: read_static(f"{name}.js") for name in list_modules("notebook")}


class NotebookViewer(AnyWidget):
    """One case in a cell. ``label`` and ``tau`` follow the controls, and can be set from Python."""

    _esm = read_static("notebook_loader.js")
    _css = "".join(map(read_static, (*VIEWER_STYLES, "notebook.css")))
    _modules = traitlets.Dict().tag(sync=True)
    # It holds scores and addresses, so a notebook that saves its widgets saves no scan.
    _cell = traitlets.Unicode().tag(sync=True)

    def __init__(
        self, opened: OpenCase, settings: ScoreSettings, label: int, panels: ScoringView
    ) -> None:
        self._opened, self._settings, self._panels = opened, settings, panels
        self._label, self._view = label, CaseView()
        self._tolerances, self._routes = settings.tolerances, PayloadRoutes()
        super().__init__(_modules=_read_modules(), _cell=self._describe_cell())
        self.on_msg(self._take_message)

    @property
    def pair(self) -> Pair:
        """The label on show, at the threshold on show."""
        return self._opened.pair(self._label)

    @property
    def label(self) -> int:
        return self._label

    @label.setter
    def label(self, label: LabelKey) -> None:
        self._select(self._opened.pair(label).label)
        self._cell = self._describe_cell()

    @property
    def tau(self) -> float | None:
        return self._tolerances.find_tau(self.pair)

    @tau.setter
    def tau(self, tau: TauLike) -> None:
        tolerances = Tolerances.of(tau)
        tolerances.check(self._opened.case.grid)
        self._tolerances = tolerances
        self._cell = self._describe_cell()

    def __repr__(self) -> str:
        """What a notebook shows once its kernel is gone."""
        headlines = (panel.headline for panel in self._scene.panels)
        scores = ", ".join(f"{each.title} {each.value}" for each in headlines)
        return f"{self._scene.label_name}. {scores}. Run the cell to see the viewer."

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, facts = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": repr(self)}, facts

    @property
    def _choice(self) -> PanelChoice:
        defaults = PanelMetrics.of_settings(self._settings)
        return PanelChoice(self._panels, defaults, self._settings, self.pair, self._view.object)

    def _describe_cell(self) -> str:
        opened, case, choice = self._opened, self._opened.case, self._choice
        scene = SceneBuilder(
            opened, self._label, choice.panel_metrics, self._tolerances, self._routes, choice.object
        ).build()
        self._scene: ViewerScene = msgspec.structs.replace(
            scene,
            metric_choices=[] if scene.chosen_object else choice.list_choices(),
            can_choose_object=True,
            mode="labels" if self._view.all_labels and scene.labels else None,
        )
        notes = [
            *opened.list_notes(self._settings),
            *self._tolerances.note_unused([(x, case.name(x)) for x in (0, *case.labels)]),
        ]
        labels = dict.fromkeys([*self._settings.list_labels(case), self._label])
        cell = {
            "scene": self._scene,
            "labels": [(label, format_label(label, case.name(label))) for label in labels],
            "grid": str(case.grid),
            "notes": [x.word() for x in notes if not x.labels or self._label in x.labels],
        }
        return encode_json(cell).decode()

    def _take_message(self, _widget: object, message: object, _buffers: object) -> None:
        match message:
            case {"id": str(id), "url": str(url), "piece": int(piece)}:
                self._send_payload(id, url, piece)
            case {"event": str(event), "value": value}:
                handlers = Handlers(
                    on_tau=self._set_tau,
                    on_label=self._select,
                    on_threshold=self._cut,
                    on_all_labels=lambda is_shown: setattr(self._view, "all_labels", is_shown),
                    on_metric=self._choose_metric,
                    on_object=self._choose_object,
                )
                handlers.take(event, value, self._scene)
                self._cell = self._describe_cell()

    def _send_payload(self, id: str, url: str, piece: int) -> None:
        buffers = []
        try:
            if payload := self._routes.take(url.rpartition("/")[2], piece):
                # The kernel may be far away, so even a scan is worth deflating.
                is_deflated = payload.encoding == "deflate"
                buffers.append(payload.body if is_deflated else isal_zlib.compress(payload.body, 1))
        finally:  # or the viewer would wait for ever
            self.send({"id": id}, buffers)

    def _select(self, label: int) -> None:
        if label in (0, *self._opened.case.labels):
            self._label, self._view = label, CaseView()

    def _set_tau(self, tau: float, for_all: bool) -> None:
        before = self._tolerances
        own = replace(before, by_label={**before.by_label, self._label: tau})
        self._tolerances = Tolerances(tau) if for_all else own

    def _cut(self, threshold: float) -> None:
        self._opened = self._opened.cut(threshold)

    def _choose_metric(self, position: int, spec: str) -> None:
        self._choice.choose(position, spec)
        if position == 0:  # where an object may have brought its panel
            self._view.object = ""

    def _choose_object(self, key: str) -> None:
        self._view.object = self._choice.keep_panel(key)
