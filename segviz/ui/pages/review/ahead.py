"""Offering the next row's scene, which the browser fetches once the open row is drawn.

The browser shows that scene as soon as the key is pressed. ``static/ahead.js`` is the other half.
"""

import weakref
from contextlib import suppress
from dataclasses import dataclass, replace

from segviz.core.errors import InputError
from segviz.io.sources import MaskSource
from segviz.results import Results, count_scored_voxels
from segviz.ui.case_view.presentation import Presentation
from segviz.ui.case_view.settings import Settings
from segviz.ui.pages.review import trial
from segviz.ui.state.ahead import CaseAhead
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import Place, ScoringView
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.data_routes import fingerprint
from segviz.ui.viewer.wire import Payload, pack
from segviz.ui.widgets.queue_bar import identify_row

_MOST_VOXELS = 5_000_000  # a larger case would take memory and seconds from the one on screen
_SCENE = 0  # the number of its piece


def offer_row_ahead(
    bench: Workbench, cohort: Cohort, results: Results, place: Place, channel: MaskSource | None
) -> str | None:
    """Give the address of the scene of the row at ``place``, if that is worth preparing."""
    screen, key = get_screen(), place[:2]
    is_open = key == bench.open_case.inputs.key  # another label needs no reading
    # The open case counts too, as an ROI hides most of a scan from the counts.
    voxels = max(count_scored_voxels(results, key), bench.open_case.case.grid.size)
    if is_open or voxels > _MOST_VOXELS:
        screen.ahead = None
        return None
    choice, ahead = trial.make_choice(cohort, place), screen.ahead
    if not (ahead and ahead.holds(choice) and ahead.channel is channel):
        ahead = screen.ahead = CaseAhead(choice, channel)
    scoring, row = get_tab().scoring, identify_row(cohort.id, place)
    settings = Settings.of(cohort.plan.score_settings)
    offer = _Offer(weakref.ref(ahead), results, place, row, settings, scoring, [*scoring.panels])
    name = fingerprint((ahead.routes.token, row, scoring.panels))
    return bench.routes.offer(f"ahead-{name}", offer.pack)


@dataclass(frozen=True)
class _Offer:
    """Only the screen holds the case, so an offer that has been replaced keeps none in memory.

    ``scoring`` is the tab's own, and ``panels`` are those that it had at the time of the offer.
    """

    held: "weakref.ref[CaseAhead]"
    results: Results
    place: Place
    row: str
    settings: Settings
    scoring: ScoringView
    panels: list[str]

    def pack(self, piece: int) -> Payload:
        """The first piece has the scene, if there is one. The next says whether it still holds."""
        ahead = self.held()
        with suppress(InputError):  # opening the row says why
            if ahead and self._is_current(ahead):
                return self._pack_scene(ahead) if piece == _SCENE else pack({"isCurrent": True})
        return pack({"isCurrent": False})

    def _is_current(self, ahead: CaseAhead) -> bool:
        return (
            self.scoring.panels == self.panels
            and ahead.is_unchanged
            and self.place[:2] not in self.results.changed(case=self.place.case)
        )

    def _pack_scene(self, ahead: CaseAhead) -> Payload:
        opened, tolerances, label = ahead.open(), ahead.choice.tolerances, self.place.label
        tolerances.check(opened.case.grid)
        if label not in opened.case.labels:
            label = opened.choose_first_label()
        scoring = replace(self.scoring, panels=self.panels)
        shown = Presentation(opened, label, tolerances, self.settings, scoring)
        return pack({"scene": shown.build_scene(ahead.routes, self.row)})
