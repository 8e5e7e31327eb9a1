"""Bringing one's own pair, as uploads or as paths."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.datasets.collections import has_cases
from segviz.io.file import File, Folder, locate
from segviz.io.formats import SUFFIXES, needs_grid
from segviz.io.formats.annotation_kinds import ANNOTATION_SUFFIXES
from segviz.io.options import ReadOptions
from segviz.io.sources import get_folder, make_source
from segviz.metrics.tolerance import Tolerances
from segviz.ui.state import access
from segviz.ui.state.binding import attempt, bind, bind_entry, make_key, renew
from segviz.ui.state.cases import CaseChoice, identify, list_file_cases, name_case
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.widgets import navigation, text
from segviz.ui.widgets.uploads import offer_upload

_ROLES = {"reference": "Reference", "prediction": "Prediction", "image": "Image or DICOM series"}


def offer_own_files() -> None:
    form = get_tab().case_form
    with st.popover("Open your files", icon=":material/upload:", key=make_key("own-files")):
        for role, label in _ROLES.items():
            offer_upload(
                label,
                "upload",
                form.uploads,
                role,
                _take_uploads,
                accept_multiple_files=form.takes_several or role == "image",
                width=440,
            )
        label = "Several files per mask: one per structure, or a patient's export"
        st.toggle(label, **bind(form, "takes_several"))
        st.caption(
            "The image is optional, except for contours that have no grid. Uploads stay in memory, "
            f"for you alone. Formats: {' '.join([*SUFFIXES, *ANNOTATION_SUFFIXES])}",
            width=440,
        )
        if access.get_owners_launch():
            with st.expander("Or give paths on this machine", width=440):
                for role, label in _ROLES.items():
                    st.text_input(f"{label}: path", **bind_entry("path", form.texts, role))
                if st.button("Open these paths"):  # by now every field has been taken
                    attempt("paths", _take_paths)
                    if "paths" not in get_screen().problems:
                        renew("own-files")  # which closes the form
                        st.rerun()
                text.show_refusal("paths")


def offer_review(choice: CaseChoice, error: InputError) -> None:
    """Two folders may hold one file per case, and a COCO file holds many cases."""
    if (
        not choice.names
        and _may_be_cohort(choice, error)
        and st.button("These are cases: review them")
    ):
        tab, roles = (
            get_tab(),
            {"reference": choice.reference, "prediction": choice.prediction, "image": choice.image},
        )
        given = {role: each for role, each in roles.items() if each is not None}
        if isinstance(choice.reference, str):
            tab.cohort_form = replace(tab.cohort_form, texts=given, takes_paths=True)
        else:
            tab.cohort_form = replace(tab.cohort_form, uploads=given, takes_paths=False)
        get_screen().submits_folders = True
        navigation.switch_to("review")


def _may_be_cohort(choice: CaseChoice, error: InputError) -> bool:
    if all(get_folder(make_source(each, "")) for each in (choice.reference, choice.prediction)):
        return Option("structures", True) in error.remedies
    with suppress(InputError):  # which is on show already
        return has_cases(choice.reference, ReadOptions())
    return False


def _take_uploads() -> None:
    """The open case stays until both masks of another are there."""
    tab = get_tab()
    reference, prediction, image = map(tab.case_form.uploads.get, _ROLES)
    if not (reference and prediction):
        if not tab.case_form.uploads and (before := tab.own_choices.pop("upload", None)):
            tab.choice = "" if tab.choice == before.id else tab.choice
        return
    # Beside a folder of structures, a single file is such a folder too.
    if all(isinstance(_unwrap(x), File) or needs_grid(x) for x in (reference, prediction)):
        reference, prediction = _unwrap(reference), _unwrap(prediction)
    choice = CaseChoice(
        identify(reference, prediction),
        name_case(reference, prediction.stem or "prediction"),
        reference,
        prediction,
        image and _unwrap(image),
        scene=identify(reference),
    )
    tab.own_choices["upload"], tab.choice = choice, choice.id


def _unwrap(upload: File | Folder) -> File | Folder:
    return upload.files[0] if isinstance(upload, Folder) and len(upload.files) == 1 else upload


def _take_paths() -> None:
    tab, launch = get_tab(), access.get_owners_launch()
    reference, prediction, image = map(tab.case_form.get_path, _ROLES)
    if not (launch and reference and prediction):
        raise InputError("Give the paths of a reference and of a prediction.")
    for given in map(locate, filter(None, (reference, prediction, image))):
        if given.path and not given.path.exists():
            raise InputError(f"{given.name} does not exist. Check the path.")
    (choice,) = list_file_cases(reference, [prediction], image, ReadOptions(), Tolerances())
    launch.typed_choices[choice.id] = tab.own_choices["paths"] = choice
    tab.choice = choice.id
