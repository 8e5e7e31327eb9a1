"""Opening the browser without showing the key to the other users of the machine.

They can read a browser's command line. A private file with the link would not do either, since a
browser from Snap, or that of Windows beside WSL, cannot read it. So the browser is given a ticket,
which the server exchanges for the link once, soon, and only for a process of the same user.
"""

import os
import secrets
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

_VALID_SECONDS = 120
_CONNECTIONS = Path("/proc/net/tcp"), Path("/proc/net/tcp6")


class Ticket:
    def __init__(self) -> None:
        self._secret, self._link, self._expires = secrets.token_hex(16), "", 0.0
        self.route = Route("/segviz/open/{secret}", self._exchange)

    def open_browser(self, url: str, link: str) -> None:
        self._link, self._expires = link, time.monotonic() + _VALID_SECONDS
        opener = webbrowser.open
        if "WSL_DISTRO_NAME" in os.environ and "BROWSER" not in os.environ:
            opener = webbrowser.BackgroundBrowser("explorer.exe").open
        address = f"{url}segviz/open/{self._secret}"
        threading.Thread(target=opener, args=[address], daemon=True).start()

    async def _exchange(self, request: Request) -> Response:
        is_ours = secrets.compare_digest(
            request.path_params["secret"].encode(), self._secret.encode()
        )
        if not is_ours or time.monotonic() > self._expires or _is_another_users(request):
            return PlainTextResponse("Open the link that segviz view printed.", 403)
        self._expires = 0
        return RedirectResponse(self._link, 303, {"Cache-Control": "no-store"})


def _is_another_users(request: Request) -> bool:
    """Linux lists who owns each connection. WSL's relay from Windows belongs to root."""
    own, peer = (f":{port:04X}" for _, port in (request.scope["server"], request.scope["client"]))
    for table in _CONNECTIONS:
        with suppress(OSError):
            for _, local, remote, _, _, _, _, user, *_ in map(
                str.split, table.read_text().splitlines()
            ):
                if (
                    local.endswith(peer)
                    and remote.endswith(own)
                    and int(user) not in (0, os.getuid())
                ):
                    return True
    return False
