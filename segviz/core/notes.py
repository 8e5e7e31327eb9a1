"""What segviz assumed or noticed, as a code with its facts.

Saved runs hold the codes and the names of the facts, so those never change. The wording may.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from segviz.core.messages import FrontEnd, Option

Fact = str | int | float


class NoteCode(StrEnum):
    # One file
    EXIF_ROTATION = auto()
    PARTIAL_SPACING = auto()
    ASSUMED_LPS = auto()
    FRACTIONAL_SEG = auto()
    STEP_OF_FRAMES = auto()
    ALPHA_CHANNEL = auto()
    COLOUR_LABELS = auto()
    SOFT_EDGES = auto()
    STRAYS = auto()
    SCALED_LABELS = auto()
    PROBABILITY_MAP = auto()
    FAINT_MAP = auto()
    SOFTMAX = auto()
    INDEPENDENT_CHANNELS = auto()
    MAYBE_NNUNET_REGIONS = auto()  # only in saved runs
    NNUNET_REGIONS = auto()
    SKIPPED_IMAGE = auto()
    BINARY_INSTANCES = auto()
    IDS_OR_NAMES = auto()
    SCATTERED_INSTANCES = auto()
    OPEN_CONTOURS = auto()
    CUT_CONTOURS = auto()
    RESAMPLED_CONTOURS = auto()
    SKIPPED_SLICES = auto()
    OPEN_SHAPES = auto()
    BLANK_OBJECTS = auto()
    CUT_OBJECTS = auto()
    FRAMING_ANNOTATIONS = auto()
    ALL_DETECTIONS = auto()
    CUT_DETECTIONS = auto()
    NO_SCORES = auto()
    # Two masks
    REORIENTED = auto()
    AXES_BY_NAME = auto()
    SHARED_FORM = auto()
    RESAMPLED_MASK = auto()
    RESAMPLED_MAP = auto()
    BORROWED_SPACING = auto()
    VOID = auto()
    IGNORED_IN_PREDICTION = auto()
    CANVAS_COLOUR = auto()
    COLOURS_MATCHED = auto()
    NAMES_MATCHED = auto()
    BINARY_AS_STRUCTURE = auto()
    NOT_IN_REFERENCE = auto()
    EMPTY_IN_REFERENCE = auto()
    LABEL_IN_OTHERS_PLACE = auto()
    LABELS_SWAPPED = auto()
    MISSING_PREDICTION = auto()
    INVERTED = auto()
    ZERO_MAY_BE_CLASS = auto()
    KEPT_LARGEST = auto()
    KEPT_EQUAL_LARGEST = auto()
    FILLED_HOLES = auto()
    EDGES_IN_2D = auto()
    # Several observers
    CONSENSUS = auto()
    NO_OTHER_OBSERVER = auto()
    VOTE_AGAINST = auto()
    NO_VOTE = auto()
    # The image
    RESAMPLED_IMAGE = auto()
    IMAGE_CHANNELS = auto()
    # Scores
    THRESHOLD = auto()
    SCALED_THRESHOLD = auto()
    UNUSED_THRESHOLD = auto()
    TUNED_THRESHOLD = auto()
    UNUSED_TAU = auto()
    PUBLISHED_TAU = auto()
    NO_PUBLISHED_TAU = auto()
    TAU_ONLY = auto()
    CROPPED_LABELS = auto()
    TAU_BELOW_SPACING = auto()
    TAU_BELOW_ONE_AXIS = auto()
    PROTOCOL_PARAMETERS = auto()
    UNDEFINED_SCORE = auto()
    METRIC_REMARK = auto()
    # The whole run
    PAIRED_BY_TAG = auto()
    UNPAIRED_IMAGES = auto()
    MASKS_NOT_KEPT = auto()
    LABELS_DISAGREE = auto()
    UNUSED_MAP = auto()
    UNUSED_NAMES = auto()
    FOUND_DATASET = auto()
    FOUND_IGNORE_LABEL = auto()
    # Format 1 saved its notes as sentences.
    TEXT = auto()


OF_DETECTIONS = frozenset({NoteCode.ALL_DETECTIONS, NoteCode.CUT_DETECTIONS})
"""One of these notes stands on every case whose prediction has objects with scores."""

WORDING = {
    NoteCode.EXIF_ROTATION: "{mask} was turned upright, as its EXIF orientation asks.",
    NoteCode.PARTIAL_SPACING: "{mask} states its spacing on some axes only, so none was used.",
    NoteCode.ASSUMED_LPS: (
        "{mask} does not say which way its axes point in the body. They were taken to point left, "
        "posterior and superior (LPS), as ITK does."
    ),
    NoteCode.FRACTIONAL_SEG: (
        "{mask} holds fractions, which were cut at half of full scale to make a mask."
    ),
    NoteCode.STEP_OF_FRAMES: (
        "{mask} states no slice spacing, so the step between its frames was used: {step:.4g} mm."
    ),
    NoteCode.ALPHA_CHANNEL: "{mask} has one colour, so the mask was read from its alpha channel.",
    NoteCode.COLOUR_LABELS: (
        "{mask} has one label per colour. A label's number is its colour's hexadecimal code, "
        "0xRRGGBB."
    ),
    NoteCode.SOFT_EDGES: "{mask} was read as a binary mask with soft edges and cut at half.",
    NoteCode.STRAYS: (
        "{mask} is black and white, except for a few stray values. Those were cut at half, so "
        "each became black or white."
    ),
    NoteCode.SCALED_LABELS: "{mask} holds labels divided by 255, which were multiplied back.",
    NoteCode.PROBABILITY_MAP: "{mask} was read as a probability map.",
    NoteCode.FAINT_MAP: (
        "{mask} has no value above half of {white}, so it is empty at the threshold 0.5. If its "
        "values are labels, give {option}."
    ),
    NoteCode.SOFTMAX: "{mask} has one channel per class; the first is the background.",
    NoteCode.INDEPENDENT_CHANNELS: (
        "{mask} has one channel per class and none for the background; the first is label 1."
    ),
    NoteCode.MAYBE_NNUNET_REGIONS: (
        "If those channels are nnU-Net's regions, give its dataset.json with {option}."
    ),
    NoteCode.NNUNET_REGIONS: "{mask} has one channel per region, in the order of dataset.json.",
    NoteCode.SKIPPED_IMAGE: "{mask} has {file}, which is an image and was skipped.",
    NoteCode.BINARY_INSTANCES: (
        "{mask} has only one number, so each of its connected components is an object."
    ),
    NoteCode.IDS_OR_NAMES: (
        "The results were paired by image id, so {id} is the picture {case}. Those ids are also "
        "the names of other pictures. If Ultralytics wrote them, they mean the names: score its "
        "text files instead."
    ),
    NoteCode.SCATTERED_INSTANCES: (
        "{mask} has separate pieces under {count:,} of its numbers or colours. Each number was "
        "scored as one object, though colour maps and 8-bit files may reuse one for several."
    ),
    NoteCode.OPEN_CONTOURS: "{mask} has points or lines, which were left out: {names}.",
    NoteCode.CUT_CONTOURS: "{mask} has {percent}% of {name} beyond the scan. That was cut off.",
    NoteCode.RESAMPLED_CONTOURS: (
        "{mask} has {name} on other slices. Each slice was filled from the nearest contours."
    ),
    NoteCode.SKIPPED_SLICES: (
        "{mask} has no contours on neighbouring slices. {name} was scored with its gaps; {option} "
        "fills them from the nearest contours."
    ),
    NoteCode.OPEN_SHAPES: (
        "{mask} has points, lines or polygons of under three points ({count:,}), which enclose "
        "nothing and were left out."
    ),
    NoteCode.BLANK_OBJECTS: (
        "{mask} has objects that cover no pixel of the picture ({count:,}), which were left out."
    ),
    NoteCode.CUT_OBJECTS: (
        "{mask} reaches beyond the picture with {count:,} of its {total:,} objects, and was cut "
        "there. Check that it was drawn on a picture of this size."
    ),
    NoteCode.FRAMING_ANNOTATIONS: (
        "{mask} has annotations that only mark where to analyse ({count:,}), which were left out."
    ),
    NoteCode.ALL_DETECTIONS: (
        "Every detection counts, whatever its score. To leave out those with low scores, give "
        "{option}."
    ),
    NoteCode.CUT_DETECTIONS: "Only the detections with a score of at least {threshold} count.",
    NoteCode.NO_SCORES: "{mask} has objects without scores, so the threshold has no effect.",
    NoteCode.REORIENTED: "{mask} was reoriented from {stored} to {wanted}.",
    NoteCode.AXES_BY_NAME: (
        "{mask} had its axes matched by name ({stored} to {wanted}). "
        "One of the files records no orientation, so a flip would go unnoticed."
    ),
    NoteCode.SHARED_FORM: (
        "A NIfTI header states its position twice, as sform and qform, and in one of these files "
        "the two differ. {mask} was aligned by the position that both files share."
    ),
    NoteCode.RESAMPLED_MASK: "{mask} was resampled from {grid} by nearest neighbour.",
    NoteCode.RESAMPLED_MAP: "{mask} was resampled from {grid} by linear interpolation.",
    NoteCode.BORROWED_SPACING: "{mask} has no spacing, so the {other}'s was used.",
    NoteCode.VOID: "{mask} has {count:,} {element}s of {value}, which were left out as void.",
    NoteCode.IGNORED_IN_PREDICTION: (
        "{mask} has ignored values. They count as background, because only the reference can "
        "leave voxels out of the scores."
    ),
    NoteCode.CANVAS_COLOUR: "{mask} had #{colour:06x} read as its background.",
    NoteCode.COLOURS_MATCHED: "{mask} had its colours matched with the other mask's numbers.",
    NoteCode.NAMES_MATCHED: "{mask} had its labels matched by name.",
    NoteCode.BINARY_AS_STRUCTURE: "{mask} is one mask without a name, and was taken to be {name}.",
    NoteCode.NOT_IN_REFERENCE: "Not scored, as the {role} does not list them: {names}.",
    NoteCode.EMPTY_IN_REFERENCE: "Spurious, as the {role} lists them without a contour: {names}.",
    NoteCode.LABEL_IN_OTHERS_PLACE: (
        "The prediction's label {other} lies where the reference has {label}. "
        "They were scored as given; {option} pairs them."
    ),
    NoteCode.LABELS_SWAPPED: (
        "Labels {label} and {other} seem to be swapped. "
        "They were scored as given; {option} pairs them."
    ),
    NoteCode.MISSING_PREDICTION: "{mask} is missing, and was scored as empty.",
    NoteCode.INVERTED: (
        "The prediction seems to be inverted. It was scored as given. To exchange its object and "
        "its background, give {option}."
    ),
    NoteCode.ZERO_MAY_BE_CLASS: (
        "0 covers less than half of the references, so it may be a class. It has a row, and is in "
        "the mean “with background” only. If it is a class, give {option}."
    ),
    NoteCode.KEPT_LARGEST: (
        "{mask}'s {label} kept the largest of {pieces:,} pieces, and left out {count:,} {elements}."
    ),
    NoteCode.KEPT_EQUAL_LARGEST: (
        "{mask}'s {label} kept {kept:,} of {pieces:,} pieces, which tie for the largest, and "
        "left out {count:,} {elements}."
    ),
    NoteCode.FILLED_HOLES: "{mask}'s {label} had holes of {count:,} {elements} filled.",
    NoteCode.EDGES_IN_2D: (
        "Pixels count as one slice of voxels, so edges join diagonal neighbours too. "
        "For 4 neighbours, give {option}."
    ),
    NoteCode.CONSENSUS: "The reference is the {method} of {observers}.",
    NoteCode.NO_OTHER_OBSERVER: (
        "No other observer has this case, so the reference is used in place of a consensus."
    ),
    NoteCode.VOTE_AGAINST: (
        "{label} was not drawn by {observers}, which counts as a vote against it."
    ),
    NoteCode.NO_VOTE: "{label} is not listed by {observers}, so only the others voted on it.",
    NoteCode.RESAMPLED_IMAGE: "The image was resampled from {grid} to be drawn.",
    NoteCode.IMAGE_CHANNELS: "The image has {count} channels; the first is drawn.",
    NoteCode.THRESHOLD: "The mask is the map above the threshold {threshold}.",
    NoteCode.SCALED_THRESHOLD: (
        "The mask is the map, scaled to span 0 to 1, above the threshold {threshold}."
    ),
    NoteCode.UNUSED_THRESHOLD: "{mask} holds labels, so the threshold has no effect.",
    NoteCode.TUNED_THRESHOLD: (
        "The threshold of {model}, {threshold}, is at or near the best for {goal} on these very "
        "cases. Unless it was chosen on other cases, it is tuned, and flatters the scores."
    ),
    NoteCode.UNUSED_TAU: "tau is given for {names}, but no label has that name or number.",
    NoteCode.PUBLISHED_TAU: "Tolerances of {protocol} ({source}): {tolerances}.",
    NoteCode.NO_PUBLISHED_TAU: (
        "Tolerances of {protocol} ({source}): no label matches by name. "
        "Name the labels with {option}."
    ),
    NoteCode.TAU_ONLY: "The table of {protocol} sets tau only. For all its rules, give {option}.",
    NoteCode.CROPPED_LABELS: (
        "The {names} counted only from the reference's first axial slice to the one before its "
        "last, as in the challenge's script."
    ),
    NoteCode.TAU_BELOW_SPACING: (
        "tau is below the {element} size ({spacing:.3g} {unit}): only exact matches count."
    ),
    NoteCode.TAU_BELOW_ONE_AXIS: (
        "tau is below the {element} size on one axis ({spacing:.3g} {unit})."
    ),
    NoteCode.PROTOCOL_PARAMETERS: "Under the protocol of {protocol}, {columns}.",
    NoteCode.UNDEFINED_SCORE: "No {metrics}: {reason}.",
    NoteCode.METRIC_REMARK: "{metric}: {remark}.",
    NoteCode.PAIRED_BY_TAG: (
        "The file names differ by a tag, such as a suffix, which was ignored to pair the files. "
        "{mask} of {case}, for example, is {partner}."
    ),
    NoteCode.UNPAIRED_IMAGES: "No image has a name that matches {cases}.",
    NoteCode.MASKS_NOT_KEPT: "The Evaluator kept {kept}. {needs} need a case's masks.",
    NoteCode.LABELS_DISAGREE: (
        "The labels disagree on most pixels that both masks label, and were scored as given. That "
        "is usual for an untrained model. Otherwise, check that both number the classes alike, or "
        "give {option} if they number objects."
    ),
    NoteCode.UNUSED_MAP: "{option} renumbers {labels}, but no {role} has such a label.",
    NoteCode.UNUSED_NAMES: (
        "{option} has a name for {unused}, which no mask has, and none for {unnamed}."
    ),
    NoteCode.FOUND_DATASET: (
        "The labels are those of the dataset.json beside the references; {option} gives others."
    ),
    NoteCode.FOUND_IGNORE_LABEL: (
        "{value} is the ignore label of the dataset.json beside the references, so it is left out "
        "of every count; {option} scores it."
    ),
    NoteCode.TEXT: "{text}",
}


@dataclass(frozen=True)
class Note:
    """A note concerns ``labels``, or else the whole case. ``option`` would overrule it.

    ``role`` says which mask it is about. ``is_of_one_file`` says that it holds for some file in a
    folder of structures, and perhaps not for the others.
    """

    code: NoteCode
    facts: Mapping[str, Fact] = field(default_factory=dict, hash=False)
    option: Option | None = None
    labels: tuple[int, ...] = ()
    role: str = "mask"
    is_of_one_file: bool = False

    @property
    def remedies(self) -> tuple[Option, ...]:
        return (self.option,) if self.option and self.option.value is not None else ()

    def word(self, front_end: FrontEnd = FrontEnd.PYTHON) -> str:
        subject = "At least one file of the" if self.is_of_one_file else "The"
        option = self.option.spell(front_end) if self.option else ""
        return WORDING[self.code].format(
            mask=f"{subject} {self.role}", role=self.role, option=option, **self.facts
        )
