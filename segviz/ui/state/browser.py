"""What passes between the page's scripts and the state: the key, the tab and the address.

The browser keeps the key and the tab's secret in its storage for this origin, so neither is ever
part of an address that somebody copies. It also writes the address itself, since Streamlit would
add an entry to the history for every change.
"""

import streamlit as st

from segviz.ui.state import access
from segviz.ui.state.address import Address, get_last, parse_query
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import Tab, find_tab, get_tab, has_tab, keep_tab, set_tab
from segviz.ui.viewer.component import get_report, make_component
from segviz.ui.viewer.wire import encode_json

_greeting = make_component("greeting")
_address = make_component("address")


def connect(page: str) -> bool:
    """Find out whose tab this is. Until the browser has said so, there is nothing to show."""
    screen = get_screen()
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    key = get_last(query, access.KEY_PARAMETER)
    query.pop(access.KEY_PARAMETER, None)
    if not screen.page and key is not None:
        screen.has_wrong_key = not access.is_key(key)
        if not screen.has_wrong_key:  # the first picture need not wait for the browser's word
            access.make_owner(get_tab())
    if page != screen.page:
        screen.page, screen.query = page, query or screen.query
        screen.problems.clear()
    tab = get_tab() if has_tab() else None
    launch = access.get_owners_launch() if tab else None
    facts = {
        "session": screen.routes.token,
        "page": page,
        "lastJump": screen.last_jump,
        "isGreeted": screen.is_greeted,
        "tab": tab.secret if tab else None,
        "key": launch.key if launch else None,
        "reviewer": tab.reviewer if tab else "",
    }
    _greeting(
        key="greeting",
        data=encode_json(facts),
        on_hello_change=_take_hello,
        on_jump_change=_take_jump,
        on_woke_change=lambda: None,  # the page then looks whether files have changed
    )
    return tab is not None


def show_address(address: Address, path: str) -> None:
    tab = get_tab()
    keep_tab(tab)
    facts = {
        "path": path,
        "query": str(address),
        "step": address.step,
        "hasUnsaved": bool(tab.undownloaded),
    }
    _address(key="address", data=encode_json(facts))


def _take_hello() -> None:
    screen = get_screen()
    match get_report("greeting", "hello"):
        case {
            "session": screen.routes.token,
            "tab": str(secret),
            "key": str(key),
            "reviewer": str(reviewer),
            "query": str(query),
            "isReload": bool(is_reload),
        } if not screen.is_greeted:
            was_owner, before = has_tab() and get_tab().is_owner, find_tab(secret)
            if before:
                set_tab(before.fork())
                keep_tab(before, is_closed=True)
            elif not has_tab():
                set_tab(Tab())
            tab = get_tab()
            tab.reviewer = tab.reviewer or reviewer
            if was_owner or access.is_key(key):
                access.make_owner(tab)
            # After a reload the tab may be ahead of its address.
            screen.query = None if before and is_reload else parse_query(query) or None
            screen.is_greeted, screen.workbench = True, None


def _take_jump() -> None:
    screen = get_screen()
    match get_report("greeting", "jump"):
        case {"serial": int(serial), "query": str(query)} if serial > screen.last_jump:
            screen.query, screen.last_jump = parse_query(query), serial
