"""Choosing a cohort, bringing one's own, and waiting for its scores."""

import secrets
import time
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from segviz.api import by_model, job_of
from segviz.core.errors import InputError
from segviz.core.probability import format_threshold
from segviz.io.file import Folder
from segviz.io.options import ReadOptions
from segviz.results.results import Results
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access
from segviz.ui.state.cohorts import Cohort, list_sample_cohorts, name_cohort
from segviz.ui.widgets import text
from segviz.ui.widgets.uploads import as_source

_FOLDERS = {
    "reference": "References",
    "prediction": "Predictions",
    "second": "A second model (optional)",
    "image": "Images (optional)",
}


def get_current_cohort() -> Cohort:
    """The address bar says which, so that a link reopens it."""
    cohorts = _list_offered()
    wanted = (
        st.session_state.pop("wanted_cohort", None)
        or st.query_params.get("cohort")
        or st.session_state.get("last_cohort")
    )
    chosen = st.session_state["last_cohort"] = wanted if wanted in cohorts else next(iter(cohorts))
    if st.query_params.get("cohort") != chosen:
        st.query_params["cohort"] = chosen
    return cohorts[chosen]


def show_controls(cohort: Cohort) -> None:
    cohorts = _list_offered()
    st.session_state["cohort"] = cohort.id
    st.selectbox(
        "Cohort",
        list(cohorts),
        format_func=lambda id: cohorts[id].title,
        key="cohort",
        on_change=lambda: st.session_state.update(wanted_cohort=st.session_state["cohort"]),
        label_visibility="collapsed",
        width=320,
    )
    _offer_own_folders()
    _edit(cohort, "tau", str(cohort.job.score_settings.tolerances), set_tau)


def _list_offered() -> dict[str, Cohort]:
    launch = access.get_owners_launch()
    return (
        (launch.cohorts if launch else {})
        | {each.id: each for each in list_sample_cohorts()}
        | _list_own()
    )


def _offer_own_folders() -> None:
    with st.popover("Open your folders", icon=":material/drive_folder_upload:"):
        with st.form("folders", border=False, width=640):
            is_owner = bool(access.get_owners_launch())
            tabs = st.tabs(["Paths on this machine", "Upload"] if is_owner else ["Upload"])
            for role, label in _FOLDERS.items() if is_owner else ():
                tabs[0].text_input(
                    label + ", a manifest or a saved run" * (role == "reference"),
                    key=f"folder-{role}",
                )
            columns = tabs[-1].columns(2)
            for index, (role, label) in enumerate(_FOLDERS.items()):
                columns[index % 2].file_uploader(
                    label, accept_multiple_files="directory", key=f"folder-upload-{role}"
                )
            with st.container(horizontal=True, vertical_alignment="bottom"):
                for name, hint in {
                    "tau": "2",
                    "spacing": "from the files",
                    "values": "labels, logits, attention",
                }.items():
                    st.text_input(name, key=f"folder-option-{name}", placeholder=hint)
                for name in ("structures", "resample"):
                    st.checkbox(name, key=f"folder-option-{name}")
            st.form_submit_button("Score these folders", type="primary", on_click=_take_folders)
        if problem := st.session_state.pop("folder_problem", None):
            text.show_problem(problem, "folders")


def set_tau(cohort: Cohort, tau: str) -> None:
    settings = cohort.job.score_settings
    specs = [spec for spec in settings.metrics if spec != "surface_dice"]
    specs[3:3] = ["surface_dice"] * bool(tau)
    adopt(
        cohort.rescore(
            score_settings=ScoreSettings.of(
                specs, tau or None, settings.smooth, settings.include_background
            )
        )
    )


def set_threshold(cohort: Cohort, threshold: str) -> None:
    adopt(
        cohort.rescore(read_options=replace(cohort.job.read_options, threshold=threshold or None))
    )


def _edit(cohort: Cohort, name: str, value: str, change: Callable[[Cohort, str], None]) -> None:
    """Another value scores the cohort again. A run saved with ``--out`` keeps its own."""
    key = f"cohort-{name}-{cohort.id}"

    def take() -> None:
        try:
            change(cohort, st.session_state[key].strip())
        except InputError as error:
            st.toast(text.escape_markdown(str(error)))

    st.session_state[key] = value
    st.text(name)
    st.text_input(
        f"{name} of the cohort",
        key=key,
        placeholder="none",
        on_change=take,
        disabled=cohort.is_fixed,
        label_visibility="collapsed",
        width=100,
    )


def offer_threshold(cohort: Cohort, results: Results) -> None:
    if results.has_maps:
        _edit(
            cohort,
            "threshold",
            format_threshold(cohort.job.read_options.parse_threshold()),
            set_threshold,
        )


def adopt(cohort: Cohort) -> None:
    """What is saved belongs to the launch, and so outlives a reload; the rest to this visitor."""
    launch = access.get_owners_launch()
    if launch and cohort.store:
        launch.cohorts[cohort.id] = cohort
    else:
        others = {
            id: each for id, each in _list_own().items() if id == cohort.id or each.description
        }
        st.session_state["own_cohorts"] = others | {cohort.id: cohort}
    st.session_state["wanted_cohort"] = cohort.id


def wait_for(cohort: Cohort) -> Results | None:
    """The results, with this visitor's own verdicts where none are saved."""
    cohort.start()
    slot = st.empty()
    while cohort.results is None and cohort.problem is None:
        slot.progress(*cohort.progress)
        time.sleep(0.15)
    slot.empty()
    if cohort.problem or cohort.results is None:
        text.show_problem(cohort.problem or InputError("There are no results."), "cohort")
        return None
    if cohort.store:
        return cohort.results
    shared, own = st.session_state.get("unsaved_results", (None, None))
    if shared is not cohort.results:
        own = replace(
            cohort.results, ledger=st.session_state.setdefault(f"ledger-{cohort.id}", Verdicts())
        )
        st.session_state["unsaved_results"] = cohort.results, own
    return own  # type: ignore[no-any-return]


def _list_own() -> dict[str, Cohort]:
    return dict(st.session_state.get("own_cohorts", {}))


def _take_folders() -> None:
    try:
        adopt(_read_form())
    except InputError as error:
        st.session_state["folder_problem"] = error


def _read_form() -> Cohort:
    state = st.session_state
    options = {
        name: state[f"folder-option-{name}"]
        for name in ("spacing", "values", "structures", "resample")
    }
    settings = ScoreSettings.of(tau=state["folder-option-tau"].strip() or None)
    read_options = ReadOptions(**{name: value for name, value in options.items() if value})
    typed = (
        {role: state[f"folder-{role}"].strip().strip("\"'") for role in _FOLDERS}
        if access.get_owners_launch()
        else {}
    )
    if reference := typed.get("reference"):
        if Store(reference).exists:
            return Cohort.of_run(Store(reference))
        predictions = by_model([path for role in ("prediction", "second") if (path := typed[role])])
        places = (reference, None) if predictions else (None, reference)
        job = job_of(
            places[0], predictions, typed["image"] or None, places[1], settings, read_options
        )
        return Cohort.of_job(name_cohort(job), job)
    folders = {role: as_source(state[f"folder-upload-{role}"], role) for role in _FOLDERS}
    models = [
        folder for role in ("prediction", "second") if isinstance(folder := folders[role], Folder)
    ]
    is_clash = len({folder.stem for folder in models}) < len(models)
    named = {
        f"{folder.stem}{f' {index}' * is_clash}": folder for index, folder in enumerate(models, 1)
    }
    job = job_of(folders["reference"], named, folders["image"], None, settings, read_options)
    return Cohort(f"upload-{secrets.token_hex(4)}", f"Upload: {name_cohort(job)}", job)
