"""Who may reach the server's files: only a visitor who brought the key."""

import secrets
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.tab import Tab, get_tab
from segviz.ui.state.views import ScoringView

KEY_PARAMETER = "key"


@dataclass(frozen=True)
class Launch:
    """What ``segviz view`` was asked to open, the key to it, and the paths opened since."""

    choices: Sequence[CaseChoice]
    score_settings: ScoreSettings
    cohorts: dict[str, Cohort] = field(default_factory=dict)
    typed_choices: dict[str, CaseChoice] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    opens_on_review: bool = False
    panels: Sequence[str] = ()  # their metrics, if not the usual ones
    first: Future[OpenCase | None] | None = None  # held, so that it stays read


_launch: Launch | None = None


def admit(launch: Launch) -> None:
    global _launch
    _launch = launch


def is_key(shown: str) -> bool:
    return _launch is not None and secrets.compare_digest(shown.encode(), _launch.key.encode())


def make_owner(tab: Tab) -> None:
    if _launch and not tab.is_owner:
        tab.is_owner, tab.scoring = True, ScoringView.of(_launch.score_settings)
        tab.scoring.panels = list(_launch.panels)


def get_owners_launch() -> Launch | None:
    """The launch, if this visitor has shown its key."""
    return find_launch(get_tab())


def find_launch(tab: Tab) -> Launch | None:
    return _launch if tab.is_owner else None


def get_first_page() -> str:
    """It is the same for everyone, since it is needed before a visitor has shown the key."""
    return "review" if _launch and _launch.opens_on_review else "inspect"
