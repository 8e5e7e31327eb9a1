"""A field for every reading option. No field is ever taken as a path on the server."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from segviz.core.messages import Option
from segviz.io.label_table import parse_names
from segviz.io.options import READ_OPTIONS, OptionDeclaration, ReadOptions
from segviz.ui.widgets.text import escape_markdown
from segviz.ui.widgets.uploads import as_file

_TYPED = [option for option in READ_OPTIONS if option.takes_text and not option.is_switch]
_SWITCHES = [option for option in READ_OPTIONS if option.is_switch]
_UPLOADED = [option for option in READ_OPTIONS if option.takes_file]
_WIDTH = 620


@dataclass(frozen=True)
class OptionFields:
    """The fields start from ``given``. Each ``id`` has fields of its own."""

    id: str
    given: ReadOptions

    def show(self) -> None:
        columns = st.columns(3, width=_WIDTH)
        for index, option in enumerate([*_TYPED, *_SWITCHES]):
            st.session_state.setdefault(self._make_key(option.name), self._get_start(option))
            shared: dict[str, Any] = {
                "key": self._make_key(option.name),
                "help": escape_markdown(option.help),
                "persist_state": "session",
            }
            if option.is_switch:
                columns[-1].checkbox(option.name, **shared)
            else:
                columns[index % 3].text_input(option.name, placeholder=option.example, **shared)
        for option, column in zip(_UPLOADED, st.columns(len(_UPLOADED), width=_WIDTH), strict=True):
            label = f"{option.name}, from a file" if option.takes_text else option.name
            column.file_uploader(
                label, key=self._make_key(f"{option.name}-file"), help=escape_markdown(option.help)
            )

    def read(self) -> ReadOptions:
        """Return ``given`` itself while nothing differs, so that its measurements are shared."""
        changes: dict[str, Any] = {}
        for name, value in self.list_changes().items():
            if isinstance(value, bool):
                changes[name] = value
            else:
                changes[name] = parse_names(value) if name == "names" else value or None
        for option in _UPLOADED:
            if upload := st.session_state.get(self._make_key(f"{option.name}-file")):
                changes[option.name] = as_file(upload)
        return replace(self.given, **changes) if changes else self.given

    def list_changes(self) -> dict[str, str | bool]:
        """List the typed fields and the switches that the visitor has changed."""
        changes = {}
        for option in (*_TYPED, *_SWITCHES):
            value = st.session_state.get(self._make_key(option.name), self._get_start(option))
            value = value if option.is_switch else value.strip()
            if value != self._get_start(option):
                changes[option.name] = value
        return changes

    def reset(self) -> None:
        for option in (*_TYPED, *_SWITCHES):
            st.session_state[self._make_key(option.name)] = self._get_start(option)

    def apply(self, remedy: Option) -> None:
        (option,) = (each for each in READ_OPTIONS if each.name == remedy.name)
        key = self._make_key(option.name)
        st.session_state[key] = option.join(st.session_state.get(key), remedy.value)

    def _get_start(self, option: OptionDeclaration) -> str | bool:
        """An option that was given as a path or in Python's form stays out of its field."""
        value = getattr(self.given, option.name)
        return value if isinstance(value, str | bool) and not option.takes_file else ""

    def _make_key(self, name: str) -> str:
        return f"reading-{name}-{self.id}"
