"""A small reverse proxy on 127.0.0.1, which forwards to one port of 127.0.0.1."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def pipe(read, target):
    with suppress(OSError, ValueError):
        while data := read(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def proxying(port, prefix, *, strips_prefix, keeps_host):
    """Yield the proxy's port. Like a hub, it knows nothing outside of ``prefix``."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n")).decode()
            if f" {prefix}" not in head.partition("\r\n")[0]:
                self.wfile.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                return
            head = head.replace(prefix, "", 1) if strips_prefix else head
            if not keeps_host:
                head = re.sub(r"(?im)^host: .*\r", f"Host: 127.0.0.1:{port}\r", head)
            head = re.sub(r"(?im)^connection: keep-alive", "Connection: close", head)
            with socket.create_connection(("127.0.0.1", port)) as server:
                server.sendall(f"{head}\r\n".encode())
                threading.Thread(target=pipe, args=[self.rfile.read1, server], daemon=True).start()
                pipe(server.recv, self.connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler, False) as proxy:
        proxy.daemon_threads, proxy.block_on_close, proxy.request_queue_size = True, False, 128
        proxy.server_bind()
        proxy.server_activate()
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()
