"""How the masks of the open case are read, and what the visitor has overruled."""

import streamlit as st

from segviz.ui.widgets.option_fields import OptionFields


def offer_read_options(fields: OptionFields) -> None:
    with st.popover("Reading", icon=":material/rule:", key="reading_options"):
        fields.show()


def show_overruled(fields: OptionFields) -> None:
    """Say what the visitor has changed, and offer the way back."""
    changes = [
        name if value is True else f"{name} {value or 'off'}"
        for name, value in fields.list_changes().items()
        if name != "threshold"  # the viewer shows it, and must not move while it is dragged
    ]
    changes += [f"{name} from {file.name}" for name, file in fields.of_case.files.items()]
    if changes:
        with st.container(key="note-overruled", horizontal=True, vertical_alignment="center"):
            st.text(f"Read with {'; '.join(changes)}.", width="stretch")
            st.button("Undo", on_click=fields.reset)
