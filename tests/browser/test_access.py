import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, SAMPLES, boxed, npy


def offered_cases(app):
    app.page.get_by_role("combobox", name="Case").first.click()
    app.page.get_by_role("option").first.wait_for()
    titles = app.page.get_by_role("option").all_inner_texts()
    app.page.keyboard.press("Escape")
    return titles


def expect_public(app):
    assert all(title.startswith("Sample: ") for title in offered_cases(app))
    app.press("Open your files", exact=False)
    app.expect_text("Uploads stay in memory")
    expect(app.page.get_by_text("paths on this machine")).to_have_count(0)


def test_only_the_key_reaches_files_and_nobody_sees_anothers_upload(visit, serve, tmp_path):
    secret = npy(tmp_path / "patient.npy", boxed((9, 9), (4, 4)))
    server = serve(secret, secret)
    owner = visit(server.link)
    assert offered_cases(owner)[0] == "patient"
    owner.upload(reference=secret, prediction=secret)
    for link in (server.public_link, f"{server.public_link}?key=gu%C3%A9ss"):
        stranger = visit(link)
        expect_public(stranger)
    assert stranger.page.request.get(f"{server.public_link}segviz/data/0/overlap-1/0").status == 404


def test_the_owner_opens_paths(app):
    app.press("Open your files", exact=False)
    app.page.get_by_text("paths on this machine").click()
    for role in ("Reference", "Prediction"):
        app.page.get_by_label(f"{role}: path").fill(str(SAMPLES / "vessels" / "reference.png"))
    app.press("Open these paths")
    app.expect_scores("1.000", "1.000", "–")


@pytest.fixture
def plain_streamlit(browser):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [sys.executable, "-u", "-m", "streamlit", "run", "app.py", f"--server.port={port}"]
    words += ["--server.headless=true", "--server.address=127.0.0.1", "--server.baseUrlPath=a/b"]
    with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout if "http://" in line).split()[-1]
        finally:
            process.kill()


def test_streamlit_run_serves_samples_alone(plain_streamlit, visit):
    app = visit(f"{plain_streamlit}/?key=")
    expect(app.page.locator(".sv-value")).to_have_count(3)
    assert plain_streamlit.endswith("/a/b")
    expect_public(app)
