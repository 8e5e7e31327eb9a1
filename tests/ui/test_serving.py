"""Where the server listens, who is let in, and ``sv.view`` outside of a notebook."""

import http.client
import os
import signal
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest

import segviz as sv
from segviz.results.for_app import hand_over
from segviz.ui.serving import tickets
from segviz.ui.serving.endpoint import Endpoint
from tests.support import ROOT


def get(url, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection("127.0.0.1", parts.port)
    try:
        connection.request("GET", parts.path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.getheader("Location") or answer.read().decode()
    finally:
        connection.close()


def test_the_default_is_this_machine_alone():
    assert Endpoint().make_config() == {
        "server.address": "127.0.0.1",
        "server.allowedHosts": ["127.0.0.1", "localhost", "127.0.0.1"],
    }


def test_the_link_is_one_that_a_browser_can_open(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "node7.cluster")
    assert Endpoint(address="0.0.0.0").locate(80) == "http://127.0.0.1:80/"
    ondemand = Endpoint(None, "0.0.0.0", "https://ood.example.org/rnode/{host}/{port}")
    assert ondemand.locate(8502) == "https://ood.example.org/rnode/node7.cluster/8502/"
    assert {"ood.example.org", "node7"} < set(ondemand.make_config()["server.allowedHosts"])


@pytest.mark.parametrize("url", ["hub.example.org/a", "/user/a/", "https://a:b/", "https://a/?b"])
def test_a_url_that_no_browser_shows_is_refused(url):
    with pytest.raises(sv.InputError, match="takes the address"):
        Endpoint(url=url)


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="reads Linux's table")
def test_a_ticket_is_refused_to_a_connection_of_another_user(tmp_path, monkeypatch):
    class Request:
        scope = {"server": ("127.0.0.1", 0x2135), "client": ("127.0.0.1", 0xC000)}  # noqa: RUF012

    table = tmp_path / "tcp"
    monkeypatch.setattr(tickets, "_CONNECTIONS", [table, tmp_path / "no tcp6"])
    monkeypatch.setattr(os, "getuid", lambda: 1000)
    header = "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid\n"
    for user, is_refused in ((1000, False), (0, False), (1001, True)):
        table.write_text(f"{header}0: 0100007F:C000 0100007F:2135 01 0:0 00:0 0 {user} 0 1\n")
        assert tickets._is_another_users(Request) is is_refused


@pytest.mark.skipif(sys.platform == "win32", reason="plays Windows' explorer with a shell script")
def test_a_script_opens_the_browser_with_a_ticket_and_its_server_ends_with_it(tmp_path):
    """As on WSL, where the browser can read none of our files."""
    opened, explorer = tmp_path / "opened", tmp_path / "explorer.exe"
    explorer.write_text(f'#!/bin/sh\necho "$@" > "{opened}~" && mv "{opened}~" "{opened}"')
    explorer.chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if name != "BROWSER"}
    environment |= {"WSL_DISTRO_NAME": "Ubuntu", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    code = "import segviz as sv; sv.view([[1, 1], [0, 0]], [[1, 0], [0, 0]], port=0)"
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True
    ) as script:
        try:
            link = script.stdout.readline().split()[3].removesuffix(".")
            while not opened.exists():
                time.sleep(0.05)
            ticket = opened.read_text().strip()
            assert link.partition("key=")[2] not in ticket
            assert get(ticket[:-1])[0] == 403
            assert get(ticket) == (303, link)
            assert get(ticket)[0] == 403
            status, text = get(link, Host="hub.example.org")
            assert (status, "--url" in text) == (403, True)
            (server,) = psutil.Process(script.pid).children()
        finally:
            script.send_signal(signal.SIGKILL)
    while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)


def test_results_and_their_review_share_their_verdicts(capsys):
    def evaluate():
        masks = {"a": np.eye(3), "b": np.ones((3, 3))}
        return sv.evaluate(masks, {"unet": masks}, "dice", image=masks, jobs=1)

    results = evaluate()
    results.set_verdict("a", 1, "acceptable")
    shown = hand_over(results).open()
    assert "saved in" in capsys.readouterr().out
    assert shown.open_case("b").image.values.shape == (3, 3)
    shown.set_verdict("b", 1, "model wrong")
    assert results.verdicts["verdict"].tolist() == ["acceptable", "model wrong"]
    assert len(hand_over(evaluate()).open().verdicts) == 2  # as after a restart of the kernel


def test_verdicts_of_an_open_review_follow_results_that_are_saved_elsewhere(tmp_path):
    results = sv.evaluate([np.eye(4)], [np.eye(4)], "dice")
    shown = hand_over(results).open()
    results.save(tmp_path / "run")
    shown.set_verdict("0", 1, "unsure")
    assert results.verdicts["verdict"].tolist() == ["unsure"]
    results.save(tmp_path / "run")
    assert sv.Results.load(tmp_path / "run").verdicts["verdict"].tolist() == ["unsure"]


def test_a_server_beside_a_training_loop(tmp_path, monkeypatch):
    """A module that prints, a notebook that is saved, and a worker that holds the server's pipe."""
    pytest.importorskip("ipykernel")
    (tmp_path / "chatty.py").write_text("print('Using cuda')\ndef one(pair): return 1.0")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    results = sv.evaluate([np.eye(3)], [np.eye(3)], [pytest.importorskip("chatty").one])
    server = sv.view(results, port=0, browser=False)
    with os.fdopen(os.dup(server._process.stdin.fileno()), "wb"):
        server.stop()
    assert server._process.poll() is not None
    assert server.link.startswith("http://127.0.0.1:")
    output = server._repr_mimebundle_()
    assert "text/plain" in output  # or IPython would add the repr
    assert server.link.partition("key=")[2] not in str(output)


def test_a_metric_that_cannot_reach_the_server_is_refused():
    lock = threading.Lock()

    def is_locked(pair):
        return float(lock.locked())

    with pytest.raises(sv.InputError, match="cannot be sent"):
        sv.view(sv.evaluate([np.eye(3)], [np.eye(3)], [is_locked], jobs=1), port=0, browser=False)


@pytest.mark.parametrize(
    "arguments", [([[1]],), (np.ones((2, 1, 3, 3)),) * 2, ([[1]], {"a": [[1]], "b": [[1]]})]
)
def test_view_takes_one_pair_or_results(arguments):
    with pytest.raises(sv.InputError, match="Give"):
        sv.view(*arguments)
