"""A field for every reading option. No field is ever taken as a path on the server."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.alias_table import Aliases, format_alias_table, read_alias_table
from segviz.io.file import File
from segviz.io.label_options import names_table
from segviz.io.label_table import parse_names
from segviz.io.options import READ_OPTIONS, OptionDeclaration, ReadOptions
from segviz.io.protocols import PROTOCOLS
from segviz.ui.state.address import Query, get_last
from segviz.ui.state.binding import link, renew
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.tab import Reading, get_tab
from segviz.ui.widgets.structure_table import TABLE_FILE
from segviz.ui.widgets.text import escape_markdown
from segviz.ui.widgets.uploads import offer_upload

_TYPED = [option for option in READ_OPTIONS if option.takes_text and not option.is_switch]
_SWITCHES = [option for option in READ_OPTIONS if option.is_switch]
_UPLOADED = [option for option in READ_OPTIONS if option.takes_file]
(_MAP,) = (option for option in READ_OPTIONS if option.name == "map")
_OF_THE_CASE = (
    "spacing", "protocol", "ignore", "roi", "map_reference", "labels", "names",
    "largest_component", "fill_holes", "connectivity",
)  # fmt: skip
_WIDTH = 620


@dataclass(frozen=True)
class OptionFields:
    """The fields start from ``given``. The models of a case share the options of its reference."""

    given: ReadOptions
    of_case: Reading
    of_model: Reading

    @classmethod
    def of(cls, choice: CaseChoice) -> "OptionFields":
        readings = get_tab().readings
        return cls(choice.read_options, readings[choice.scene], readings[choice.id])

    def show(self) -> None:
        columns = st.columns(3, width=_WIDTH)
        for index, option in enumerate([*_TYPED, *_SWITCHES]):
            take = partial(self._get_typed(option).__setitem__, option.name)
            shared = link(f"reading-{option.name}", self._get_value(option), take)
            shared["help"] = escape_markdown(option.help)
            if option.is_switch:
                columns[-1].checkbox(option.name, **shared)
            else:
                columns[index % 3].text_input(
                    option.name, placeholder=self._write_placeholder(option), **shared
                )
        for option, column in zip(_UPLOADED, st.columns(len(_UPLOADED), width=_WIDTH), strict=True):
            label = f"{option.name}, from a file" if option.takes_text else option.name
            with column:
                help = escape_markdown(option.help)
                offer_upload(
                    label, self._name_uploads(), self.of_case.files, option.name, help=help
                )

    def read(self) -> ReadOptions:
        changes: dict[str, Any] = {}
        for name, value in self.list_changes().items():
            if isinstance(value, bool):
                changes[name] = value
            else:
                changes[name] = parse_names(value) if name == "names" else value or None
        if names_table(changes.get("map") or ""):
            raise InputError("A table of aliases cannot be typed. Upload it as “map, from a file”.")
        changes.update(self.of_case.files)
        if isinstance(table := self.of_case.files.get("map"), File):  # typed pairs apply too
            typed = str(self._get_value(_MAP)).strip() or None
            changes |= {"map": typed, "aliases": read_alias_table(table)}
        return replace(self.given, **changes)

    def list_changes(self) -> dict[str, str | bool]:
        """List the typed fields and the switches that the visitor has changed."""
        changes = {}
        for option in (*_TYPED, *_SWITCHES):
            value = self._get_value(option)
            value = value if isinstance(value, bool) else value.strip()
            if value != self._get_start(option):
                changes[option.name] = value
        return changes

    def reset(self) -> None:
        """The threshold stays, since it has a control of its own in the viewer."""
        for option in (*_TYPED, *_SWITCHES):
            if option.name != "threshold":
                self._get_typed(option).pop(option.name, None)
        for name in self.of_case.files:
            renew(f"{self._name_uploads()}-{name}")
        self.of_case.files.clear()

    def apply(self, remedy: Option) -> None:
        (option,) = (each for each in READ_OPTIONS if each.name == remedy.name)
        joined = option.join(self._get_value(option), remedy.value)
        self._get_typed(option)[option.name] = joined or ""

    def choose_structures(self, aliases: Aliases, labels: str) -> None:
        """Take what the table of structures says, as if it had been typed and uploaded."""
        self.of_case.typed["labels"] = labels
        if aliases != self.read().aliases:
            renew(f"{self._name_uploads()}-map")
            content = format_alias_table(aliases).encode()
            self.of_case.files["map"] = File(TABLE_FILE, content=content)

    def write_query(self) -> Query:
        """An address cannot hold a file, but it says that one belongs to this view."""
        query = {
            name: [str(value).lower() if isinstance(value, bool) else value]
            for name, value in self.list_changes().items()
        }
        return query | ({"uploaded": list(self.of_case.files)} if self.of_case.files else {})

    def read_query(self, query: Query) -> Iterator[str]:
        for option in (*_TYPED, *_SWITCHES):
            typed = self._get_typed(option)
            typed.pop(option.name, None)
            if (value := get_last(query, option.name)) is not None:
                typed[option.name] = value == "true" if option.is_switch else value
        for name in set(query.get("uploaded", ())) - set(self.of_case.files):
            yield (
                f"This address was made with an uploaded file for “{name}”, which this tab does "
                "not have. Upload it under Reading to get the same scores."
            )

    def _write_placeholder(self, option: OptionDeclaration) -> str:
        """An empty field leaves the option to the protocol, so it shows what that gives."""
        name = self.list_changes().get("protocol", self.given.protocol)
        protocol = PROTOCOLS.get(str(name).lower())
        if protocol and option.name in protocol.options:
            return f"{protocol.options[option.name]}, as in {protocol.title}"
        return f"e.g. {option.example}"

    def _name_uploads(self) -> str:
        return f"file-{id(self.of_case)}"

    def _get_typed(self, option: OptionDeclaration) -> dict[str, str | bool]:
        return (self.of_case if option.name in _OF_THE_CASE else self.of_model).typed

    def _get_value(self, option: OptionDeclaration) -> str | bool:
        return self._get_typed(option).get(option.name, self._get_start(option))

    def _get_start(self, option: OptionDeclaration) -> str | bool:
        """An option that was given as a path or in Python's form stays out of its field."""
        value = getattr(self.given, option.name)
        is_text = option is _MAP or not option.takes_file  # a table has left ``map`` by now
        return value if isinstance(value, str | bool) and is_text else ""
