"""How the masks are read: the options, and one-click remedies for what segviz assumed."""

from dataclasses import replace
from typing import Any

import streamlit as st

from segviz.core.messages import Option
from segviz.io.label_table import parse_names
from segviz.io.options import HELP, SWITCHES, ReadOptions
from segviz.ui.state.cases import CaseChoice
from segviz.ui.widgets.uploads import as_file

_TYPED = ("spacing", "values", "axes", "ignore", "map", "labels", "names")
_UPLOADED = {"names": "names, from a file", "roi": "roi"}
_ADDITIVE = ("map", "ignore", "values")


class ReadOptionsForm:
    """A choice's own options, overruled by the visitor's. No field is ever taken as a path."""

    def __init__(self, choice: CaseChoice) -> None:
        self.choice = choice

    def show(self) -> None:
        own = self.choice.read_options
        with st.popover("Reading", icon=":material/rule:", key="reading_options"):
            left, right = st.columns(2, width=620)
            for index, name in enumerate(_TYPED):
                stated = getattr(own, name)
                st.session_state.setdefault(
                    self._key(name), stated if isinstance(stated, str) and name != "names" else ""
                )
                hint = (
                    "1=liver,2=spleen"
                    if name == "names"
                    else HELP[name].rpartition(": ")[2].rstrip(".")
                )
                (left, right)[index % 2].text_input(
                    name,
                    key=self._key(name),
                    placeholder=hint,
                    help=HELP[name],
                    persist_state="session",
                )
            for name in SWITCHES:
                st.session_state.setdefault(self._key(name), getattr(own, name))
                right.checkbox(name, key=self._key(name), help=HELP[name], persist_state="session")
            for (name, label), column in zip(
                _UPLOADED.items(), st.columns(2, width=620), strict=True
            ):
                column.file_uploader(label, key=self._key(f"{name}-file"), help=HELP[name])

    @property
    def read_options(self) -> ReadOptions:
        """The choice's own object while nothing differs, so that its measurements are shared."""
        state, own = st.session_state, self.choice.read_options
        changes: dict[str, Any] = {name: state[self._key(name)] for name in SWITCHES}
        for name in _TYPED:
            typed = state[self._key(name)].strip()
            if name == "names":
                changes |= {name: parse_names(typed)} if typed else {}
            elif typed or isinstance(getattr(own, name), str):
                changes[name] = typed or None
        for name in _UPLOADED:
            if upload := state.get(self._key(f"{name}-file")):
                changes[name] = as_file(upload)
        changed = replace(own, **changes)
        return own if changed == own else changed

    def show_overruled(self) -> None:
        """What the visitor has changed, with the way back."""
        own, state = self.choice.read_options, st.session_state
        stated = {
            name: value
            if isinstance(value := getattr(own, name), str | bool) and name != "names"
            else ""
            for name in (*_TYPED, *SWITCHES)
        }
        if changed := {
            name: state[self._key(name)]
            for name in stated
            if state[self._key(name)] != stated[name]
        }:
            listed = "; ".join(
                f"{name} {value or 'off'}".removesuffix(" True") for name, value in changed.items()
            )
            with st.container(key="note-overruled", horizontal=True, vertical_alignment="center"):
                st.text(f"Read with {listed}.", width="stretch")
                st.button(
                    "Undo",
                    on_click=state.update,
                    args=[{self._key(name): stated[name] for name in changed}],
                )

    def apply(self, remedy: Option) -> None:
        name, value = remedy.name, remedy.value
        before = st.session_state.get(self._key(name))
        adds = before and name in _ADDITIVE and "none" not in (value, before)
        st.session_state[self._key(name)] = (
            True if name in SWITCHES else f"{before},{value}" if adds else value
        )

    def _key(self, name: str) -> str:
        return f"reading-{name}-{self.choice.id}"
