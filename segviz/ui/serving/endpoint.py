"""Where the server listens, and at which address a browser reaches it."""

import ipaddress
import socket
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, urlsplit

from segviz.core.errors import InputError
from segviz.core.messages import Option

LOOPBACK = "127.0.0.1"
_EVERYWHERE = "0.0.0.0"


@dataclass(frozen=True)
class Endpoint:
    """``url`` is that of a proxy. In it, ``{port}`` and ``{host}`` stand for the server's."""

    port: int | None = None
    address: str = LOOPBACK
    url: str | None = None

    def __post_init__(self) -> None:
        try:
            parts = self._split_url(0)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != -1
        except ValueError:
            is_sound = False
        if not is_sound or parts.query or parts.fragment or parts.username:
            raise InputError(
                Option("url"),
                " takes the address that you open in your browser, such as "
                f"https://hub.example.org/user/me/proxy/{{port}}/; not {self.url!r}.",
            )

    @property
    def is_private(self) -> bool:
        """Whether only this machine can connect."""
        return ipaddress.ip_address(socket.gethostbyname(self.address)).is_loopback

    def locate(self, port: int) -> str:
        """Give the app's address for a browser, with a slash at the end."""
        return self._split_url(port).geturl().rstrip("/") + "/"

    def make_config(self) -> dict[str, Any]:
        """Name the hosts that may be asked for. Any other could be a web page's trick."""
        public = self._split_url(self.port or 0)
        hosts = [LOOPBACK, "localhost", public.hostname]
        if not self.is_private:  # a proxy on another machine calls this one by its name
            hosts += [self.address, socket.gethostname(), socket.gethostname().partition(".")[0]]
        config: dict[str, Any] = {"server.address": self.address, "server.allowedHosts": hosts}
        if self.url:  # for a proxy that puts the server's own name into the Host header
            config["server.corsAllowedOrigins"] = [f"{public.scheme}://{public.netloc}"]
        return config if self.port is None else config | {"server.port": self.port}

    def require_free(self) -> None:
        try:
            socket.create_server((self.address, 0)).close()
        except OSError:
            raise InputError(f"{self.address} is no IPv4 address of this machine.") from None
        try:
            socket.create_server((self.address, self.port or 0)).close()
        except OSError:
            raise InputError(
                f"Port {self.port} is not free. Choose another, or leave ", Option("port"), " out."
            ) from None

    def _split_url(self, port: int) -> SplitResult:
        own = f"http://{LOOPBACK if self.address == _EVERYWHERE else self.address}:{{port}}"
        url = (self.url or own).replace("{port}", str(port))
        return urlsplit(url.replace("{host}", socket.gethostname()))
