"""The table in which a visitor pairs structures by hand, and says which ones count."""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeGuard

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option
from segviz.core.roster import Roster, StructureCount, StructureError, has_both_sides
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.alias_table import Aliases, format_alias_table
from segviz.io.label_options import ALL, SHARED
from segviz.io.match.hand_matching import LIST, HandMatching, Match
from segviz.io.options import ReadOptions
from segviz.ui.state.binding import link
from segviz.ui.state.tab import StructureDraft, get_tab
from segviz.ui.widgets import text

Apply = Callable[[Aliases, str], None]
"""Takes the aliases, and the value of the ``labels`` option."""

TABLE_FILE = "aliases.csv"
_SCOPES = {SHARED: "Those that both list", ALL: "All of them", LIST: "Those that I tick"}
_COLUMNS = [5, 6, 2]
_MOST_ROWS = 60
_ROWS_IN_VIEW, _HEIGHT, _WIDTH = 9, 415, 900  # half a row shows that there are more
_MOST_NAMES = 30


def can_answer(error: InputError) -> TypeGuard[StructureError]:
    return isinstance(error, StructureError) and has_both_sides(error.roster)


def ask(error: StructureError, scene: str, options: ReadOptions, apply: Apply) -> None:
    _show_table(_get_draft(scene, error.roster, options), error.reason, apply)


def offer_table(count: StructureCount, scene: str) -> None:
    """The count of structures is the button that opens their table."""
    opened = get_tab().open_structures

    def toggle() -> None:
        opened.symmetric_difference_update([scene])

    st.button(str(count), icon=":material/checklist:", key="structures-button", on_click=toggle)


def show_if_open(
    scene: str, list_roster: Callable[[], Roster], options: ReadOptions, apply: Apply
) -> None:
    if scene in get_tab().open_structures:
        _show_table(_get_draft(scene, list_roster(), options), "", apply)


def _get_draft(scene: str, roster: Roster, options: ReadOptions) -> StructureDraft:
    """Edits last until they are scored, or the files or the options change."""
    drafts, basis = get_tab().structure_drafts, (roster, options.aliases, str(options.labels))
    if scene not in drafts or drafts[scene].basis != basis:
        drafts[scene] = StructureDraft(scene, basis, HandMatching.of(roster, options))
    return drafts[scene]


@st.fragment
def _show_table(draft: StructureDraft, reason: str, apply: Apply) -> None:
    matching = draft.matching
    with st.container(key="structures", border=True, width=_WIDTH, gap="small"):
        st.subheader("Which structures count?", anchor=False)
        if reason:
            st.text(reason, width="stretch")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "Structures to score",
                list(_SCOPES),
                format_func=_SCOPES.__getitem__,
                required=True,
                label_visibility="collapsed",
                **link("structures-scope", matching.scope, matching.set_scope, keyword="default"),
            )
            if len(matching.matches) > _MOST_ROWS:
                st.text_input(
                    "Find a structure",
                    placeholder="Find a structure",
                    label_visibility="collapsed",
                    **link("structures-search", draft.search, partial(setattr, draft, "search")),
                )
        _show_rows(matching, draft.search)
        if unpaired := matching.list_unpaired():
            fate = "Spurious" if matching.scope == ALL else "Left out"
            names = list_first(unpaired, _MOST_NAMES)
            text.show_quiet(f"{fate}, as only a prediction has them: {names}.", "unpaired")
        _offer_actions(draft, apply)


def _show_rows(matching: HandMatching, search: str) -> None:
    found = [
        (index, match)
        for index, match in enumerate(matching.matches)
        if search.casefold() in " ".join([match.title, *match.names, *match.partners]).casefold()
    ]
    paired = sum(bool(match.partners) for match in matching.matches)
    titles = f"Reference ({len(matching.matches):,})", f"Prediction ({paired:,} paired)"
    with st.container(key="structures-head"):
        for column, title in zip(st.columns(_COLUMNS), titles, strict=False):
            column.text(title)
    # The names without a partner come first, since one of them is most likely wanted.
    unpaired = matching.list_unpaired()
    names = [*unpaired, *sorted(matching.predicted.keys() - set(unpaired), key=str.casefold)]
    height: int | Literal["content"] = _HEIGHT if len(found) > _ROWS_IN_VIEW else "content"
    with st.container(key="structures-rows", height=height, border=False, gap=None):
        for index, match in found[:_MOST_ROWS]:
            _show_row(matching, match, index, names)
    if len(found) > _MOST_ROWS:
        text.show_quiet(f"{len(found) - _MOST_ROWS:,} more can be found by name.", "more-rows")


def _show_row(matching: HandMatching, match: Match, index: int, names: list[str]) -> None:
    is_scored, title = matching.is_scored(match), " · ".join(match.names)
    with st.container(key=f"structure-row-{index}"):
        own, partners, fate = st.columns(_COLUMNS, vertical_alignment="center")
    label = text.escape_markdown(title)
    if len(match.rows) < matching.row_count:
        label += f" :gray[in {len(match.rows) / matching.row_count:.0%}]"
    own.checkbox(
        label, **link(f"structures-tick-{index}", is_scored, partial(matching.tick, match))
    )
    partners.multiselect(
        text.escape_markdown(f"Partner of {title}"),
        names,
        placeholder="No partner",
        label_visibility="collapsed",
        select_all=False,
        **link(
            f"structures-partner-{index}",
            list(match.partners),
            partial(matching.set_partners, match),
            keyword="default",
        ),
    )
    if not is_scored:
        fate.badge("left out", color="gray")
    elif match.partners:
        fate.badge("scored", color="blue")
    else:
        fate.badge("missed", color="orange")


def _offer_actions(draft: StructureDraft, apply: Apply) -> None:
    matching = draft.matching
    aliases, labels, count = (
        matching.list_aliases(),
        matching.format_labels(),
        matching.count_scored(),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        title = f"Score {format_count(count, 'structure')}"
        if st.button(title, type="primary", disabled=not count, key="structures-score"):
            get_tab().open_structures.discard(draft.scene)
            apply(aliases, labels)
            st.rerun()
        st.download_button(
            "Save the names",
            format_alias_table(aliases),
            TABLE_FILE,
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not aliases,
            help="Download the pairs that you made as a table of aliases. You can give that file "
            "to the option “map”.",
        )
    if count:
        flags = [Option("map", TABLE_FILE)] if aliases else []
        spelled = (each.spell(FrontEnd.TERMINAL) for each in (*flags, Option("labels", labels)))
        text.show_quiet(f"On the command line: {' '.join(spelled)}", "structure-flags")
