"""All the work of one browser tab. It outlives a reload, which ends Streamlit's session.

Widgets only show this state, so nothing is lost when a page without them is shown.
"""

import copy
import secrets
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import streamlit as st

from segviz.io.file import File, Folder
from segviz.io.match.hand_matching import HandMatching
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import CaseView, CohortView, LearnView, Place, ScoringView

if TYPE_CHECKING:
    from segviz.lessons.sketch import Sketch
    from segviz.results import Results
    from segviz.runs.verdicts import Verdicts

_KEY = "tab"
_MOST_KEPT = 200
_SILENT_SECONDS = 24 * 3600  # a sleeping laptop sends no word
_CLOSED_SECONDS = 600  # a reload looks like closing, and a closed tab may be restored


@dataclass
class Reading:
    """The reading options that were typed over a case's own, and the files given for them."""

    typed: dict[str, str | bool] = field(default_factory=dict)
    files: dict[str, File | Folder] = field(default_factory=dict)


@dataclass
class StructureDraft:
    """A table of structures with edits that are not scored yet, and what it was made from."""

    scene: str
    basis: object
    matching: HandMatching
    search: str = ""


@dataclass
class Form:
    """What has been typed or uploaded into a form, by field."""

    texts: dict[str, str] = field(default_factory=dict)
    uploads: dict[str, File | Folder] = field(default_factory=dict)
    takes_paths: bool = True
    takes_several: bool = False
    model_count: int = 2
    observer_count: int = 1

    def get_path(self, name: str) -> str | None:
        """File managers copy a path with quotes around it."""
        return self.texts.get(name, "").strip().strip("\"'") or None


@dataclass
class Publishing:
    with_images: bool = False
    with_notes: bool = True
    with_robustness: bool = True
    uploads: dict[str, File | Folder] = field(default_factory=dict)


@dataclass
class Queue:
    """The rows through which Next walks. ``edition`` is the cohort's, once all are there."""

    places: list[Place]
    edition: str = ""


@dataclass(eq=False)
class Tab:
    """``secret`` is told only to this tab's page, and is as good as the owner's key."""

    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    is_owner: bool = False
    reviewer: str = ""

    choice: str = ""
    own_choices: dict[str, CaseChoice] = field(default_factory=dict)  # by where they came from
    case_form: Form = field(default_factory=Form)
    case_views: dict[str, CaseView] = field(default_factory=lambda: defaultdict(CaseView))
    tau_units: dict[str, str] = field(default_factory=dict)
    readings: dict[str, Reading] = field(default_factory=lambda: defaultdict(Reading))
    structure_drafts: dict[str, StructureDraft] = field(default_factory=dict)  # by case or cohort
    open_structures: set[str] = field(default_factory=set)
    scoring: ScoringView = field(default_factory=ScoringView)

    cohort: str = ""
    own_cohorts: dict[str, Cohort] = field(default_factory=dict)
    cohort_form: Form = field(default_factory=Form)
    cohort_views: dict[str, CohortView] = field(default_factory=lambda: defaultdict(CohortView))
    queues: dict[str, Queue] = field(default_factory=dict)
    varied: dict[str, Cohort] = field(default_factory=dict)  # held, so that they stay scored
    # Verdicts that no run saves, by their cohort; and the uploads that have new ones.
    verdicts: "dict[str, Verdicts]" = field(default_factory=dict)
    undownloaded: set[str] = field(default_factory=set)
    reviewed: "dict[str, tuple[Cohort, Results]]" = field(default_factory=dict)  # as last shown

    trial_of: object = None  # the row on which another tau or threshold is being tried
    publishing: Publishing = field(default_factory=Publishing)

    learn: LearnView = field(default_factory=LearnView)
    sketches: "dict[str, Sketch]" = field(default_factory=dict)  # by task
    guide: dict[str, Any] = field(default_factory=dict)  # the answers, by question

    def fork(self) -> "Tab":
        """Copy the tab for a new page, which may be a duplicate that goes its own way."""
        shared = [
            *self.own_choices.values(),
            *self.own_cohorts.values(),
            *self.verdicts.values(),
            *self.reviewed.values(),
            *(scene for sketch in self.sketches.values() for scene in sketch.history),
            *(queue.places for queue in self.queues.values()),
            *self.varied.values(),
        ]
        forked = copy.deepcopy(self, {id(each): each for each in shared})
        return replace(forked, secret=secrets.token_urlsafe(24))

    @property
    def has_work(self) -> bool:
        """Whether it holds something that no address can bring back."""
        uploads = self.case_form.uploads or self.cohort_form.uploads
        has_files = uploads or any(reading.files for reading in self.readings.values())
        has_edits = self.sketches or self.structure_drafts
        return bool(has_files or self.own_choices or self.reviewed or has_edits)


_open_tabs: "WeakValueDictionary[str, Tab]" = WeakValueDictionary()
_kept: dict[str, tuple[Tab, float]] = {}  # with the time at which each is let go
_keeping = threading.Lock()


def get_tab() -> Tab:
    if not has_tab():
        set_tab(Tab())
    tab: Tab = st.session_state[_KEY]
    return tab


def has_tab() -> bool:
    return _KEY in st.session_state


def set_tab(tab: Tab) -> None:
    st.session_state[_KEY] = _open_tabs[tab.secret] = tab


def find_tab(secret: str) -> Tab | None:
    return _open_tabs.get(secret)


def keep_tab(tab: Tab, *, is_closed: bool = False) -> None:
    """Streamlit forgets a session two minutes after its last word. Work has to last longer."""
    now = time.monotonic()
    with _keeping:
        _kept.pop(tab.secret, None)
        if tab.has_work:
            _kept[tab.secret] = tab, now + (_CLOSED_SECONDS if is_closed else _SILENT_SECONDS)
        by_end = sorted(_kept, key=lambda secret: _kept[secret][1], reverse=True)
        for place, secret in enumerate(by_end):
            if place >= _MOST_KEPT or _kept[secret][1] < now:
                del _kept[secret]
