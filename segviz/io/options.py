"""The options that say how to read masks. They take Python values or command-line text."""

import copy
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from segviz.core.cleaning import Cleaning
from segviz.core.connectivity import Connectivity
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, make_structure_key, refuse_repeated_keys
from segviz.core.lazy import lazy
from segviz.core.messages import Option
from segviz.core.model_thresholds import ModelThresholds
from segviz.core.probability import format_threshold
from segviz.core.segmentation import BACKGROUND
from segviz.io import label_options
from segviz.io.alias_table import Aliases, read_alias_table
from segviz.io.file import File
from segviz.io.label_table import LabelTable, read_label_table
from segviz.io.protocols import PROTOCOLS, Protocol
from segviz.io.raster import parse_length_unit

Role = Literal["reference", "prediction"]
ROLES: tuple[Role, Role] = ("reference", "prediction")
NUMBERINGS = ("colours", "train_ids", "label_ids")
"""Ways in which values are labels."""
VALUES = (
    "labels", "probability", "logits", "sigmoid", "attention", "independent", "grey", *NUMBERINGS
)  # fmt: skip
_SIDES = {"prediction": ("prediction",), "reference": ("reference",), "both": ROLES, "none": ()}
_CLEANING_OPTIONS = "largest_component", "fill_holes"
AS_STORED = "stored"
IN_RAS, NATIVE = "ras", "native"
"""Words of ``axes`` for nnU-Net's archives: turned to RAS, or in the scan's own orientation."""
MODEL_THRESHOLDS = "model_thresholds"
"""The saved setting that holds each threshold which differs from the shared one."""


@dataclass(frozen=True)
class OptionDeclaration:
    """All that the command line, the app, ``help()`` and the manual say of one reading option."""

    help: str
    example: str
    python_type: str
    name: str = ""
    is_repeatable: bool = False  # several values may be joined by commas
    takes_text: bool = True
    takes_file: bool = False
    needs_pair: bool = False

    @property
    def is_switch(self) -> bool:
        return self.python_type == "bool"

    @property
    def default(self) -> bool | None:
        return False if self.is_switch else None

    def join(self, before: object, value: str | bool | None) -> str | bool | None:
        """Add a value to a typed list of them. Otherwise it takes the place of the old one."""
        is_whole = any(x == "none" or label_options.parse_scope(x) for x in (value, before))
        if before and self.is_repeatable and not is_whole:
            entries = str(before).split(",")
            if self.name in (
                "values",
                "axes",
                "map",
                "map_reference",
                "background",
                "threshold",
            ):  # these refuse two values for one key
                keys = {_get_key(entry) for entry in str(value).split(",")}
                entries = [entry for entry in entries if _get_key(entry) not in keys]
            return ",".join([*entries, str(value)])
        return value


def _get_key(entry: str) -> str:
    return entry.replace(":", "=").rpartition("=")[0].strip()


def _declare(help: str, example: str, python_type: str, **traits: Any) -> Any:
    declaration = OptionDeclaration(help, example, python_type, **traits)
    return field(default=declaration.default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class ReadOptions:
    """The options as given, with methods that parse them."""

    spacing: float | Sequence[float] | str | None = _declare(
        "The size of a voxel, in the order of the reference's array axes. It replaces the size in "
        "the files' headers. The unit is mm unless you add another, as in 0.07um.",
        "2.5,0.8,0.8",
        "float, sequence of float or str",
    )
    values: str | Mapping[str, str] | None = _declare(
        f"What the numbers in the files mean. The choices are {', '.join(VALUES)}. A choice that "
        "describes a map applies only to the prediction, unless you name a side, as in "
        "reference=probability.",
        "logits",
        "str or dict",
        is_repeatable=True,
    )
    background: int | str | Mapping[str, int | str] | None = _declare(
        "The value that marks the background. The default is 0. Give none if every value is a "
        "class. To set it for one side only, name that side, as in prediction=255.",
        "255",
        "int, str or dict",
        is_repeatable=True,
        needs_pair=True,
    )
    protocol: str | None = _declare(
        f"Score by the rules of a benchmark. The choices are {', '.join(PROTOCOLS)}. Any other "
        "option that you give overrules the protocol.",
        "cityscapes",
        "str",
        needs_pair=True,
    )
    threshold: float | str | Mapping[str, float | str | None] | None = _declare(
        "The voxels of a probability map that lie above this value form its mask. The default is "
        "0.5. A model may have its own threshold, as in unet=0.3. A detection, as in COCO or YOLO, "
        "counts if its score is at least this value; by default every detection counts.",
        "223/255",
        "float, str or dict",
        is_repeatable=True,
        needs_pair=True,
    )
    axes: str | Mapping[str, str] | None = _declare(
        "The order of the axes in an array that has no header. N counts the cases of a batch and C "
        "the classes; D, H and W are depth, height and width. The letters x, y and z match the "
        "axes of another file by name. To set one side only, name it, as in prediction=zyx. Give "
        "stored to pair voxels by their index, whatever the headers say.",
        "CHW",
        "str or dict",
        is_repeatable=True,
    )
    ignore: float | Sequence[float] | str | None = _declare(
        "Voxels with these values in the reference are left out of every count. A value may be "
        "nan. Give none to score 255 as an ordinary label.",
        "255",
        "float, sequence of float or str",
        is_repeatable=True,
    )
    roi: Any = _declare(
        "A mask of the region of interest. Nothing outside this mask is counted.",
        "fov.png",
        "path or array",
        takes_text=False,
        takes_file=True,
        needs_pair=True,
    )
    map: Any = _declare(
        "Renumber the prediction's labels. Write each pair as predicted=reference, by number or "
        "name. All pairs apply at once, so two labels can be swapped. You may also give a CSV or "
        "xlsx table of aliases, which renames the structures of both sides.",
        "60=61,61=60",
        "dict, str or path",
        is_repeatable=True,
        takes_file=True,
        needs_pair=True,
    )
    map_reference: Mapping[Any, Any] | str | None = _declare(
        "Renumber the reference's labels. Write each pair as stored=scored: first the label in the "
        "file, then the label that it becomes.",
        "7=1,8=2",
        "dict or str",
        is_repeatable=True,
        needs_pair=True,
    )
    resample: bool = _declare(
        "Resample the prediction onto the reference's grid. Each voxel of a mask takes the label "
        "of its nearest neighbour. If the files have no headers, segviz assumes that both show the "
        "same view. Contours that lie between slices go to the nearest slice.",
        "",
        "bool",
        needs_pair=True,
    )
    same_frame: bool = _declare(
        "Trust the positions of contours, even if the DICOM files name different frames of "
        "reference (coordinate systems).",
        "",
        "bool",
    )
    labels: Any = _declare(
        "The labels to score, by number or name. Join labels with plus signs to score their union; "
        "unions are numbered from 1001. Give shared for the labels that both sides list, or all "
        "for every label.",
        "1,liver,tumour=2+3",
        "sequence, dict or str",
        is_repeatable=True,
        needs_pair=True,
    )
    names: Mapping[Any, Any] | str | os.PathLike[str] | File | LabelTable | None = _declare(
        "The names of the labels. Type them, or give a file: nnU-Net's dataset.json, a label table "
        "of ITK-SNAP or 3D Slicer, or a CSV or xlsx table. If a mask's own file already names a "
        "label, that name is kept.",
        "1=liver,2=spleen",
        "dict, str or path",
        takes_file=True,
    )
    structures: bool = _declare(
        "Read a folder as one case, with one binary mask file for each structure. The files of the "
        "two sides are matched by name.",
        "",
        "bool",
    )
    instances: bool = _declare(
        "Read each number as one object, such as a cell, and not as a class. Objects are matched "
        "by their overlap, whatever their numbers are.",
        "",
        "bool",
    )
    drop_edge_objects: bool = _declare(
        "Do not count objects that touch the edge of the picture. This applies only to the metrics "
        "of objects.",
        "",
        "bool",
        needs_pair=True,
    )
    largest_component: str | None = _declare(
        "Keep only the largest connected piece of each label. Say in which mask: prediction, "
        "reference, both or none.",
        "prediction",
        "str",
        needs_pair=True,
    )
    fill_holes: str | None = _declare(
        "Fill the enclosed holes of each label. Say in which mask: prediction, reference, both or "
        "none.",
        "both",
        "str",
        needs_pair=True,
    )
    connectivity: str | int | None = _declare(
        "What two voxels must share to belong to one connected piece: faces (4 neighbours in 2D, 6 "
        "in 3D), edges (18 in 3D) or corners (8 in 2D, 26 in 3D). The default is corners.",
        "faces",
        "str or int",
        needs_pair=True,
    )
    aliases: Aliases = ()  # the content of the table that ``map`` was given

    def __post_init__(self) -> None:
        vars(self)["map"], table = label_options.split_map(self.map)
        if table:
            vars(self)["aliases"] = read_alias_table(table)
        for name, value in vars(self).items():
            if name != "roi" and isinstance(value, list | dict | np.ndarray):
                vars(self)[name] = copy.deepcopy(value)  # the caller may reuse theirs
        # A mistyped option should not wait for the files to be read.
        self.get_protocol()
        self.parse_spacing()
        self.parse_ignore()
        for role in ROLES:
            self.get_map(role)
            self.get_background(role)
            self.get_cleaning(role)
        self.parse_labels()
        self.parse_thresholds()
        if self.instances:
            self._check_instances()
        _parse_by_role("axes", self.axes)
        for meaning in _parse_by_role("values", self.values).values():
            if meaning not in VALUES:
                raise InputError(f"values must be one of {', '.join(VALUES)}, not {meaning!r}.")

    def _check_instances(self) -> None:
        protocol = self.get_protocol()
        unfit = [x for x in _CLEANING_OPTIONS if self._parse_sides(x) != "none"]
        unfit += [x for x in ("map", "map_reference") if getattr(self, x)]
        if any(self._parse_background(x)[0] is None for x in ROLES):
            unfit.append("background")
        if protocol and (protocol.names or protocol.options):
            unfit = ["protocol"]
        if unfit:
            raise InputError(
                Option(unfit[0]), " speaks of classes, so it cannot be used with ",
                Option("instances"), ". Leave one of them out.",
            )  # fmt: skip

    def _get(self, name: str) -> Any:
        """Return an option as it was given, or else as the protocol has it."""
        value, protocol = getattr(self, name), self.get_protocol()
        return protocol.options.get(name) if value is None and protocol else value

    def to_settings(self) -> dict[str, Any]:
        """List the user's options and the protocol's. The table of names outlives its file."""
        given = {
            each.name: value
            for each in READ_OPTIONS
            if (value := self._get(each.name)) is not each.default
        }
        for name, value in given.items():
            if isinstance(value, Mapping):  # JSON's keys are text
                given[name] = {str(key): entry for key, entry in value.items()}
        if "names" in given:
            given["names"] = self.label_table
        if self.aliases:
            given["aliases"] = self.aliases
        # Two spellings of one choice must resume the same run.
        if scope := self.get_scope():
            given["labels"] = scope
        if "connectivity" in given:
            given["connectivity"] = self.parse_connectivity().value
        given |= {name: self._parse_sides(name) for name in _CLEANING_OPTIONS if name in given}
        thresholds = self.parse_thresholds()
        given["threshold"] = thresholds.shared
        if own := thresholds.list_exceptions():
            given[MODEL_THRESHOLDS] = own
        return given

    def with_values(self, by_role: Mapping[str, str]) -> "ReadOptions":
        """Overrule ``values`` by what a cohort has settled for one of its cases."""
        if not by_role:
            return self
        return replace(self, values={**_parse_by_role("values", self.values), **by_role})

    def with_remedy(self, remedy: Option) -> "ReadOptions":
        """Add what a message advised to the options that were typed."""
        (option,) = (each for each in READ_OPTIONS if each.name == remedy.name)
        change: dict[str, Any] = {
            option.name: option.join(getattr(self, option.name), remedy.value)
        }
        return replace(self, **change)

    @lazy
    def label_table(self) -> LabelTable:
        names = self._get("names")
        return LabelTable() if names is None else read_label_table(names)

    def parse_spacing(self) -> tuple[tuple[float, ...], str] | None:
        """Return the spacing and its unit."""
        if self.spacing is None:
            return None
        steps: Any = self.spacing
        unit: str | None = "mm"
        if isinstance(steps, str):
            numbers, word = re.fullmatch(r"(?s)(.*?)([^\W\d]*)", steps.strip()).groups()  # type: ignore[union-attr]
            steps, unit = (
                re.split(r"\s*[,x×]\s*|\s+", numbers.strip()),
                parse_length_unit(word or "mm"),
            )
        values = _parse_numbers([steps] if isinstance(steps, Real) else steps)
        if not values or unit is None or not all(0 < value < math.inf for value in values):
            raise InputError(
                "spacing must be positive numbers in array-axis order, with an optional unit, "
                f"such as 2.5,0.8,0.8 or 0.07um; not {self.spacing!r}."
            )
        return values, unit

    def parse_thresholds(self) -> ModelThresholds:
        return ModelThresholds.of(self.threshold)

    def parse_threshold(self) -> float:
        """Give the threshold of one prediction. In a run, take :meth:`for_model` first."""
        thresholds = self.parse_thresholds()
        if thresholds.by_model:
            raise InputError(
                Option("threshold"), " names a model, but this is one prediction. Give a number."
            )
        return thresholds.shared

    def parse_least_score(self) -> float:
        """Give the same threshold for a prediction's detections, whose default is to keep all."""
        return ModelThresholds.of(self.threshold, default=0).shared

    def for_model(self, model: str) -> "ReadOptions":
        thresholds = self.parse_thresholds()
        if not thresholds.by_model:
            return self
        own = thresholds.by_model.get(model, thresholds.shared)
        return replace(self, threshold=None if own is None else format_threshold(own))

    def get_values(self, role: Role) -> str | None:
        """Say what one side's values mean. A bare ``probability`` is the prediction's alone."""
        stated = _parse_by_role("values", self.values)
        general = stated.get("")
        is_shared = role == "prediction" or general in ("labels", *NUMBERINGS)
        return stated.get(role, general if is_shared else None)

    def get_protocol(self) -> Protocol | None:
        if self.protocol is not None and str(self.protocol).lower() not in PROTOCOLS:
            raise InputError(
                f"protocol must be one of {', '.join(PROTOCOLS)}, not {self.protocol!r}."
            )
        return None if self.protocol is None else PROTOCOLS[self.protocol.lower()]

    def parse_connectivity(self) -> Connectivity:
        given = self._get("connectivity")
        return Connectivity.CORNERS if given is None else Connectivity.of(given)

    def get_cleaning(self, role: Role) -> Cleaning:
        keeps, fills = (role in _SIDES[self._parse_sides(name)] for name in _CLEANING_OPTIONS)
        return Cleaning(keeps, fills, self.parse_connectivity())

    def _parse_sides(self, name: str) -> str:
        given = self._get(name)
        word = str(given).strip().lower()
        if word not in _SIDES:
            raise InputError(f"{name} must be one of {', '.join(_SIDES)}, not {given!r}.")
        return word

    def states_background(self, role: Role) -> bool:
        return self._find_background(role) is not None

    def get_background(self, role: Role) -> tuple[int | None, bool]:
        """Return one side's background value, and whether it was given for that side by name."""
        # Instances have lost their background by the time that they are one label.
        return (0, False) if self.instances else self._parse_background(role)

    def get_instance_background(self, role: Role) -> tuple[int | None, bool]:
        """As :meth:`get_background`, for the numbers of objects. ``None`` is: not given."""
        is_given = bool({role, ""} & self._stated_backgrounds.keys())
        return self._parse_background(role) if is_given else (None, False)

    def _parse_background(self, role: Role) -> tuple[int | None, bool]:
        text = (self._find_background(role) or "0").lower()
        if not (text == "none" or text.isdecimal()):
            raise InputError(f"background takes a whole number or none, not {self.background!r}.")
        return None if text == "none" else int(text), role in self._stated_backgrounds

    @lazy
    def _stated_backgrounds(self) -> dict[str, str]:
        if isinstance(self.background, Mapping):
            return _parse_by_role("background", {k: str(v) for k, v in self.background.items()})
        return _parse_by_role(
            "background", None if self.background is None else str(self.background)
        )

    def _find_background(self, role: Role) -> str | None:
        stated, protocol = self._stated_backgrounds, self.get_protocol()
        if given := stated.get(role, stated.get("")):
            return given
        if self.instances:
            return "0"
        if protocol and protocol.names:
            return "none"
        if self.names is not None and BACKGROUND in self.label_table.names:
            return "none"
        return "0" if protocol else None

    def get_map(self, role: Role) -> dict[LabelKey, LabelKey]:
        """Return labels of one side, and the label that each stands for."""
        return label_options.parse_map(
            self._get("map" if role == "prediction" else "map_reference")
        )

    def get_axes(self, role: Role) -> tuple[str | None, bool]:
        """Return one side's axis letters, and whether they were given for that side by name."""
        stated = _parse_by_role("axes", self.axes)
        letters = stated.get(role, stated.get(""))
        if letters in (AS_STORED, IN_RAS, NATIVE):
            return None, False
        return letters, role in stated

    @property
    def are_archives_ras(self) -> bool | None:
        """What ``axes`` says of nnU-Net's archives whose orientation no file shows."""
        stated = _parse_by_role("axes", self.axes)
        return {IN_RAS: True, NATIVE: False}.get(stated.get("prediction", stated.get("", "")))

    @property
    def shared_axes(self) -> str | None:
        """The axes that were given without naming a side."""
        return _parse_by_role("axes", self.axes).get("")

    @property
    def as_stored(self) -> bool:
        """Whether to pair voxels by index, whatever the headers say."""
        return AS_STORED in _parse_by_role("axes", self.axes).values()

    def parse_ignore(self) -> tuple[float, ...] | None:
        """``None`` leaves it to segviz whether 255 is void; an empty tuple says that it is not."""
        if (ignore := self._get("ignore")) is None:
            return self.label_table.ignored or None
        entries: Any = [ignore] if isinstance(ignore, Real) else ignore
        if isinstance(entries, str):
            entries = [] if entries.strip().lower() == "none" else entries.split(",")
        values = _parse_numbers(entries)
        if values is None:
            raise InputError(f"ignore takes numbers, nan or none, not {self.ignore!r}.")
        return values

    def get_scope(self) -> str:
        """Give ``shared`` or ``all`` if ``labels`` is that word, and so no list."""
        return label_options.parse_scope(self.labels)

    def parse_labels(self) -> label_options.Selection | None:
        labels, unions = self._get("labels"), self.label_table.unions
        if self.get_scope():
            return None
        if labels is None:
            return list(unions.items()) or None
        chosen = []
        for name, keys in label_options.parse_selection(labels):
            if keys[0] in unions and len(keys) == 1:
                name, keys = name or str(keys[0]), unions[str(keys[0])]
            chosen.append(self._find_protocol_region(name, keys))
        return chosen

    def _find_protocol_region(
        self, name: str, keys: tuple[LabelKey, ...]
    ) -> tuple[str, tuple[LabelKey, ...]]:
        """A region that is chosen by itself keeps the protocol's name, and so its tolerance."""
        protocol = self.get_protocol()
        if name or self.labels is None or not (protocol and protocol.structures):
            return name, keys
        wanted = {make_structure_key(x) if isinstance(x, str) else x for x in keys}
        for title, members in ReadOptions(protocol=self.protocol).parse_labels() or ():
            if title and wanted in (set(members), {make_structure_key(title)}):
                return title, members
        return name, keys


READ_OPTIONS: tuple[OptionDeclaration, ...] = tuple(
    replace(each.metadata["declaration"], name=each.name)
    for each in fields(ReadOptions)
    if each.metadata
)


def _parse_by_role(option: str, value: str | Mapping[str, str] | None) -> dict[str, str]:
    """``"prediction=CHW"`` as a mapping. A value for both sides has the key ``""``."""
    if isinstance(value, str):
        entries = [entry.replace(" ", "").rpartition("=")[::2] for entry in value.split(",")]
        refuse_repeated_keys(option, entries)
        value = dict(entries)
    if unknown := set(value or {}) - {"", *ROLES}:
        raise InputError(f"{option} can be set for reference or prediction, not {min(unknown)!r}.")
    return dict(value or {})


def _parse_numbers(entries: Any) -> tuple[float, ...] | None:
    try:
        return tuple(float(entry) for entry in entries)
    except (TypeError, ValueError):
        return None
