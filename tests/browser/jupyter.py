"""JupyterLab on 127.0.0.1, with all its files in one folder."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from tests.browser.proxy import find_free_port
from tests.support import ROOT


@contextmanager
def running_lab(folder, cells):
    """Yield the link of a notebook with these cells."""
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python"}},
        "cells": [
            {
                "cell_type": "code",
                "metadata": {},
                "outputs": [],
                "execution_count": None,
                "source": x,
            }
            for x in cells
        ],
    }
    (folder / "test.ipynb").write_text(json.dumps(notebook))
    settings = folder / "home/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    port = find_free_port()
    words = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    words += [f"--port={port}", "--IdentityProvider.token=test", "--expose-app-in-browser"]
    # JupyterLab would otherwise ask the internet for news, updates and extensions.
    words += ["--LabApp.extension_manager=readonly"]
    words += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(places, str(folder / "home"))
    environment["PYTHONPATH"] = str(ROOT)
    with subprocess.Popen(
        words, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    ) as lab:
        try:
            next(line for line in lab.stderr if "is running at" in line)
            yield f"http://127.0.0.1:{port}/doc/tree/test.ipynb?token=test"
        finally:
            lab.terminate()
            lab.communicate()


def run_cell(page, index):
    page.locator(".jp-Notebook .jp-CodeCell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")


def open_notebook(page, link):
    page.goto(link)
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'", timeout=90_000)
