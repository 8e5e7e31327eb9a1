"""Which cohort a tab has open, and with which settings."""

from collections.abc import Iterator
from dataclasses import replace

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.alias_table import Aliases
from segviz.ui.state import access
from segviz.ui.state.address import Query, get_last, read_view, write_view
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.sample_cohorts import list_sample_cohorts
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import CohortSettings, CohortView


def list_own() -> dict[str, Cohort]:
    launch = access.get_owners_launch()
    return (launch.cohorts if launch else {}) | get_tab().own_cohorts


def list_offered() -> dict[str, Cohort]:
    return list_own() | {each.id: each for each in list_sample_cohorts()}


def find_cohort() -> Cohort | None:
    """Return the chosen cohort under this tab's settings, unless it is gone."""
    tab, cohorts = get_tab(), list_offered()
    if _get_id() not in cohorts:
        return None
    cohort, screen = get_varied(cohorts[tab.cohort]), get_screen()
    if screen.edition != cohort.edition:
        screen.edition = cohort.edition
        cohort.take_up()
    return cohort


def get_varied(cohort: Cohort) -> Cohort:
    tab = get_tab()
    tab.varied[cohort.id] = cohort.vary(tab.cohort_views[cohort.id].settings)
    return tab.varied[cohort.id]


def get_view() -> CohortView:
    return get_tab().cohort_views[_get_id()]


def _get_id() -> str:
    """A new tab gets the first cohort on offer."""
    tab = get_tab()
    tab.cohort = tab.cohort or next(iter(list_offered()))
    return tab.cohort


def adopt(cohort: Cohort) -> None:
    """What is saved belongs to the launch, and so to all the owner's tabs; the rest to this one."""
    tab, launch = get_tab(), access.get_owners_launch()
    (launch.cohorts if launch and cohort.store else tab.own_cohorts)[cohort.id] = cohort
    tab.cohort = cohort.id


def change_settings(**changes: str) -> None:
    view, tab = get_view(), get_tab()
    settings = replace(view.settings, **changes)
    tab.varied[tab.cohort] = list_offered()[tab.cohort].vary(settings)
    view.settings = settings
    tab.queues.pop(tab.cohort, None)


def apply_remedy(remedy: Option) -> None:
    adopt(list_offered()[get_tab().cohort].answer(remedy))


def choose_structures(aliases: Aliases, labels: str) -> None:
    adopt(list_offered()[get_tab().cohort].choose_structures(aliases, labels))
    get_tab().queues.pop(get_tab().cohort, None)


def score_again(*, keeps_gone: bool) -> None:
    adopt(list_offered()[get_tab().cohort].refresh(keeps_gone=keeps_gone))


def read_query(query: Query) -> Iterator[str]:
    tab = get_tab()
    tab.cohort = get_last(query, "cohort") or tab.cohort
    yield from read_view(query, get_view().settings)
    try:
        find_cohort()
    except InputError as error:
        get_view().settings = CohortSettings()
        yield f"The settings in the address were not taken. {error}"


def write_query() -> Query:
    return {"cohort": [_get_id()]} | write_view(get_view().settings)
