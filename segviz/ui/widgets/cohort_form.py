"""The form in which visitors bring their own folders."""

import secrets
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from segviz.api import plan_run
from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.file import Folder, locate
from segviz.io.options import ReadOptions
from segviz.runs.store import Store
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access
from segviz.ui.state.cohorts import Cohort, name_cohort
from segviz.ui.widgets import text
from segviz.ui.widgets.option_fields import OptionFields
from segviz.ui.widgets.uploads import as_source

_FOLDERS = {
    "reference": "References",
    "prediction": "Predictions",
    "second": "A second model (optional)",
    "image": "Images (optional)",
    "roi": "Regions of interest (optional)",
}
_MODELS = ("prediction", "second")
_FIELDS = OptionFields("folders", ReadOptions())


def offer_own_folders(adopt: Callable[[Cohort], None]) -> None:
    def submit() -> None:
        try:
            adopt(_read_form())
        except InputError as error:
            st.session_state["folder_problem"] = error

    def apply(remedy: Option) -> None:
        _FIELDS.apply(remedy)
        submit()

    with st.popover("Open your folders", icon=":material/drive_folder_upload:"):
        with st.form("folders", border=False, width=640):
            _show_folder_fields()
            st.text_input("tau", key="folder-option-tau", placeholder="2", width=200)
            with st.expander("How to read the files"):
                _FIELDS.show()
            st.form_submit_button("Score these folders", type="primary", on_click=submit)
        if problem := st.session_state.pop("folder_problem", None):
            with st.container(width=640):
                text.show_problem(problem, "folders", apply)


def _show_folder_fields() -> None:
    if access.get_owners_launch():
        paths, uploads = st.tabs(["Paths on this machine", "Upload"])
        labels = _FOLDERS | {"reference": "References, a manifest or a saved run"}
        # The optional folders stand side by side, so that the button needs no scrolling.
        places = (paths.container(), paths.container(), *paths.columns(3))
        for place, (role, label) in zip(places, labels.items(), strict=True):
            place.text_input(label, key=f"folder-{role}")
    else:
        (uploads,) = st.tabs(["Upload"])
    columns = uploads.columns(2)
    for index, (role, label) in enumerate(_FOLDERS.items()):
        columns[index % 2].file_uploader(
            label, accept_multiple_files="directory", key=f"folder-upload-{role}"
        )


def _read_form() -> Cohort:
    options, tau = _FIELDS.read(), st.session_state["folder-option-tau"].strip() or None
    settings = ScoreSettings.of(tau=tau, average=options.choose_average(None))
    if access.get_owners_launch() and st.session_state["folder-reference"].strip():
        return _read_paths(settings, options)
    return _read_uploads(settings, options)


def _read_paths(settings: ScoreSettings, options: ReadOptions) -> Cohort:
    typed = {role: st.session_state[f"folder-{role}"].strip().strip("\"'") for role in _FOLDERS}
    reference, image = typed["reference"], typed["image"] or None
    if Store(reference).exists:
        others = [folder for role, folder in typed.items() if role != "reference"]
        if any(others) or settings.tolerances or options != ReadOptions():
            raise InputError("A saved run has its own files and settings. Clear the other fields.")
        return Cohort.of_run(Store(reference))
    options = replace(options, roi=typed["roi"] or options.roi)
    if predictions := [typed[role] for role in _MODELS if typed[role]]:
        return Cohort.of_plan(plan_run(reference, predictions, settings, options, image))
    if isinstance(locate(reference), Folder):
        raise InputError("Give the folder of predictions too.")
    return Cohort.of_plan(plan_run(None, None, settings, options, image, manifest=reference))


def _read_uploads(settings: ScoreSettings, options: ReadOptions) -> Cohort:
    folders = {
        role: as_source(st.session_state[f"folder-upload-{role}"], role) for role in _FOLDERS
    }
    models = [folder for role in _MODELS if isinstance(folder := folders[role], Folder)]
    if not (folders["reference"] and models):
        raise InputError("Give a folder of references and a folder of predictions.")
    named = {folder.stem: folder for folder in models}
    if len(named) < len(models):
        named = {f"{folder.stem} {index}": folder for index, folder in enumerate(models, 1)}
    options = replace(options, roi=folders["roi"] or options.roi)
    plan = plan_run(folders["reference"], named, settings, options, folders["image"])
    return Cohort(f"upload-{secrets.token_hex(4)}", f"Upload: {name_cohort(plan)}", plan)
