"""The form in which visitors bring their own folders."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.api import plan_run
from segviz.core.consensus import Consensus
from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.datasets.collections import has_cases
from segviz.io.datasets.roles import name_observers
from segviz.io.file import File, Folder, locate
from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.runs.store import Store
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access, cohort_choice
from segviz.ui.state.binding import attempt, bind, bind_entry, make_key, renew
from segviz.ui.state.cases import identify
from segviz.ui.state.cohorts import Cohort, identify_cohort, name_cohort
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import Form, get_tab
from segviz.ui.widgets import text
from segviz.ui.widgets.numbers import accept_decimal_comma
from segviz.ui.widgets.option_fields import OptionFields
from segviz.ui.widgets.uploads import offer_upload

_COMPANIONS = {"image": "Images (optional)", "roi": "Regions of interest (optional)"}
_CONSENSUS = {"": "none"} | {each.value: each.phrase for each in Consensus}
_NAME = "folders"
_ONLY_A_RUN = "A saved run has its own files and settings. Clear the other fields."


def offer_own_folders() -> None:
    screen = get_screen()
    if screen.submits_folders:
        screen.submits_folders = False
        _submit()
        if error := screen.problems.get(_NAME):
            text.show_toast(error)
    with st.popover(
        "Open your folders", icon=":material/drive_folder_upload:", key=make_key(_NAME)
    ):
        _show_form()


@st.fragment
def _show_form() -> None:
    form = get_tab().cohort_form
    with st.container(width=640, gap="xsmall"):
        _show_folder_fields(form)
        with st.expander("How to read the files"):
            _make_fields().show()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            linked = bind_entry(_NAME, form.texts, "tau")
            st.text_input("tau", placeholder="such as 2", width=200, **linked)
            st.selectbox(
                "consensus",
                format_func=_CONSENSUS.__getitem__,
                help="The references and the observers vote on each voxel, and the models are "
                "scored against the result.",
                width=200,
                **bind_entry(_NAME, form.texts, "consensus", among=_CONSENSUS),
            )
            is_submitted = st.button("Score these folders", type="primary")
        screen = get_screen()
        if is_submitted or screen.submits_folders:  # by now every field has been taken
            screen.submits_folders = False
            _submit()
        text.show_refusal(_NAME, _apply_remedy)


def _apply_remedy(remedy: Option) -> None:
    _make_fields().apply(remedy)
    get_screen().submits_folders = True


def _submit() -> None:
    attempt(_NAME, _open_cohort)
    if _NAME not in get_screen().problems:
        renew(_NAME)  # which closes the form
        st.rerun()


def _make_fields() -> OptionFields:
    reading = get_tab().readings[_NAME]
    return OptionFields(ReadOptions(), reading, reading)


def _takes_paths(form: Form) -> bool:
    return form.takes_paths and access.get_owners_launch() is not None


def _show_folder_fields(form: Form) -> None:
    """Only the fields on show count, so a path from before cannot overrule an upload."""
    if access.get_owners_launch():
        st.segmented_control(
            "Source",
            [True, False],
            format_func={True: "Paths on this machine", False: "Upload"}.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bind(form, "takes_paths", keyword="default"),
        )
    first, *models = _list_models(form).items()
    optional = [*models, *_list_observers(form).items(), *_COMPANIONS.items()]
    if _takes_paths(form):
        required = [("reference", "References, a manifest or a saved run"), first]
        # The optional folders stand side by side, so that the button needs no scrolling.
        places = [st.container(), st.container()]
        more = st.container(gap="xsmall")
        places += _make_grid(more, len(optional), 4)
        for place, (role, label) in zip(places, [*required, *optional], strict=False):
            place.text_input(label, **bind_entry(_NAME, form.texts, role))
    else:
        places = list(st.columns(2))
        st.toggle("Choose files, such as COCO's, instead of folders", **bind(form, "takes_several"))
        more = st.expander("More folders")
        places += _make_grid(more, len(optional), 2)
        fields = [("reference", "References"), first, *optional]
        for place, (role, label) in zip(places, fields, strict=False):
            with place:
                several = form.takes_several or "directory"
                offer_upload(
                    label, "folder-upload", form.uploads, role, accept_multiple_files=several
                )
    with more.container(horizontal=True):
        for title, count in {
            "Add a model": "model_count",
            "Add an observer": "observer_count",
        }.items():
            arguments = [form, count, getattr(form, count) + 1]
            st.button(
                title, type="tertiary", icon=":material/add:", on_click=setattr, args=arguments
            )


def _make_grid(parent: DeltaGenerator, count: int, across: int) -> list[DeltaGenerator]:
    rows = (parent.columns(across, vertical_alignment="bottom") for _ in range(0, count, across))
    return [place for row in rows for place in row]


def _list_models(form: Form) -> dict[str, str]:
    """Give the label of each field, by the entry under which the form holds it."""
    further = {f"model-{x}": f"Model {x} (optional)" for x in range(3, form.model_count + 1)}
    return {"prediction": "Predictions", "second": "A second model (optional)"} | further


def _list_observers(form: Form) -> dict[str, str]:
    """The reference is the first observer."""
    return {f"observer-{x}": f"Observer {x} (optional)" for x in range(2, form.observer_count + 2)}


def _open_cohort() -> None:
    """Tau and the threshold belong to this tab and its address. Other tabs keep theirs."""
    form, options = get_tab().cohort_form, _make_fields().read()
    typed = {"tau": form.texts.get("tau", ""), "threshold": str(options.threshold or "")}
    typed = {name: accept_decimal_comma(value) for name, value in typed.items() if value.strip()}
    Tolerances.of(typed.get("tau"))  # a bad value must open nothing
    replace(options, threshold=typed.get("threshold")).parse_thresholds()
    settings, options = (
        ScoreSettings.of(protocol=options.get_protocol(), instances=options.instances),
        replace(options, threshold=None),
    )
    cohort = (_read_paths if _takes_paths(form) else _read_uploads)(form, settings, options)
    if cohort.is_fixed and typed:
        raise InputError(_ONLY_A_RUN)
    known = cohort_choice.list_own().get(cohort.id)
    if known and known.store and not known.is_fixed:
        cohort = known.refresh() if known.is_stale else known
    cohort_choice.adopt(cohort)
    cohort_choice.change_settings(**typed)
    view = cohort_choice.get_view()
    view.review.go_to(None)
    view.compare.go_to(None)


def _read_paths(form: Form, settings: ScoreSettings, options: ReadOptions) -> Cohort:
    roles = ["reference", *_list_models(form), *_COMPANIONS]
    typed = {role: path for role in roles if (path := form.get_path(role))}
    observers = list(filter(None, map(form.get_path, _list_observers(form))))
    consensus = form.texts.get("consensus") or None
    predictions = [typed[role] for role in _list_models(form) if role in typed]
    # Beside a manifest, an observer is the name of one of its models.
    is_manifest = "reference" in typed and not (
        predictions or isinstance(locate(typed["reference"]), Folder)
    )
    for given in map(locate, [*typed.values(), *([] if is_manifest else observers)]):
        if given.path and not given.path.exists():
            raise InputError(f"{given.name} does not exist. Check the path.")
    reference, image = typed.get("reference"), typed.get("image")
    if reference is None:
        raise InputError("Give a folder of references and a folder of predictions.")
    if Store(reference).exists:
        if len(typed) > 1 or observers or consensus or options != ReadOptions():
            raise InputError(_ONLY_A_RUN)
        return Cohort.of_run(Store(reference))
    options = replace(options, roi=typed.get("roi", options.roi))
    if is_manifest:
        plan = plan_run(None, None, settings, options, image, manifest=reference)
    elif paths := [*predictions, *observers]:
        plan = plan_run(reference, paths, settings, options, image)
        observers = name_observers(paths, observers)
    else:
        raise InputError("Give the folder of predictions too.")
    return Cohort.of_plan(plan.with_observers(observers, consensus))


def _unwrap_coco(upload: File | Folder) -> File | Folder:
    """A model that is one COCO file is called after that file."""
    files = upload.files if isinstance(upload, Folder) else ()
    return files[0] if len(files) == 1 and has_cases(files[0], ReadOptions()) else upload


def _read_uploads(form: Form, settings: ScoreSettings, options: ReadOptions) -> Cohort:
    reference, image = form.uploads.get("reference"), form.uploads.get("image")
    roles = [role for role in (*_list_models(form), *_list_observers(form)) if role in form.uploads]
    models = [_unwrap_coco(form.uploads[role]) for role in roles]
    if not (reference and models):
        raise InputError("Give a folder of references and a folder of predictions.")
    named = {folder.stem: folder for folder in models}
    if len(named) < len(models):
        named = {f"{folder.stem} {index}": folder for index, folder in enumerate(models, 1)}
    options = replace(options, roi=form.uploads.get("roi", options.roi))
    observers = [x for x, role in zip(named, roles, strict=True) if role in _list_observers(form)]
    plan = plan_run(reference, named, settings, options, image)
    plan = plan.with_observers(observers, form.texts.get("consensus") or None)
    title = f"Upload: {name_cohort(plan)}"
    id = identify(reference, *models)
    return Cohort(identify_cohort(id, plan) if observers else id, title, plan)
