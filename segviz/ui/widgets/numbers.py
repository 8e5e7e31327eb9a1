"""A field for a number. The browser's own would turn 1,5 into 15."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.ui.state.binding import link
from segviz.ui.widgets import text


def offer_number(
    label: str, value: float | None, take: Callable[[float | None], None], **options: Any
) -> None:
    shown = "" if value is None else repr(float(value)).removesuffix(".0")
    st.text_input(label, **link(label, shown, lambda typed: take(parse_amount(typed))), **options)
    text.show_refusal(label)


def parse_amount(typed: str) -> float | None:
    try:
        amount = float(accept_decimal_comma(typed)) if typed.strip() else None
    except ValueError:
        amount = math.nan
    if amount is not None and not 0 <= amount < math.inf:
        raise InputError(f"Give a number from 0 up, such as 1.5, not {typed!r}.")
    return amount


def accept_decimal_comma(typed: str) -> str:
    """Give ``1,5`` as ``1.5``. Three digits after the comma may as well be thousands."""
    whole, _, fraction = typed.strip().partition(",")
    is_decimal = whole.isdecimal() and fraction.isdecimal() and (len(fraction) != 3 or whole == "0")
    return f"{whole}.{fraction}" if is_decimal else typed.strip()
