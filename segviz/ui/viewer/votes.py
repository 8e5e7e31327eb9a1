"""The observers' votes for the viewer. Their files are read only once the browser asks."""

from segviz.formatting.numbers import format_percent
from segviz.formatting.text import list_first
from segviz.runs.open_case import OpenCase
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz.headlines import Headline
from segviz.viz.votes import draw_votes


def pack_votes(open_case: OpenCase, label: int, space: Space, _piece: int) -> Payload:
    assert open_case.panel
    votes = draw_votes(open_case.panel.read(), open_case.case, label)
    marked, unanimous, count = sum(votes.totals), votes.totals[-1], len(votes.observers)
    headline = Headline(
        f"Marked by all {count}",
        format_percent(unanimous / marked) if marked else "",
        f"{unanimous:,} / {marked:,} {open_case.case.grid.element}s that any observer marked",
        list_first(votes.observers, 8),
    )
    facts = {"headline": headline, "totals": votes.totals, "colours": votes.colours}
    return pack(
        {**space.describe_extent(votes.box), **facts}, codes=space.arrange_array(votes.counts)
    )
