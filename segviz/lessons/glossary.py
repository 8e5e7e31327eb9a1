"""One sentence for each term. The lessons and docs/glossary.md both show these."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    """``lesson`` is the first that uses it. ``pattern`` finds it where its name does not."""

    name: str
    lesson: str
    definition: str
    pattern: str = ""

    def occurs_in(self, text: str) -> bool:
        return bool(re.search(rf"(?<![\w-])({self.pattern or self.name})s?\b", text, re.IGNORECASE))


def _list_terms(lesson: str, *entries: tuple[str, str] | tuple[str, str, str]) -> list[Term]:
    return [Term(name, lesson, *rest) for name, *rest in entries]


# fmt: off
TERMS = (
    *_list_terms(
        "counting",
        ("Pixel", "One square of the grid of which a picture is made."),
        ("Mask", "The pixels that are marked as belonging to a structure, such as an organ."),
        ("Segmentation", "The task of marking which pixels belong to which structure."),
        ("Reference", "The mask that is taken to be true, which an expert has usually drawn."),
        ("Prediction", "The mask that is being judged, which a model has usually made."),
        ("Model", "A program that has learned from examples how to make masks."),
        ("Metric", "A rule that compares a prediction with its reference, and gives a score."),
        ("Intersection", "The pixels that are in both masks."),
        ("Union", "The pixels that are in at least one of the two masks."),
        ("Missed", "In the reference but not in the prediction; also called false negative."),
        ("Spurious", "In the prediction but not in the reference; also called false positive."),
        ("Dice", "Twice the size of the intersection divided by the sum of the two masks' sizes, "
         "from 0 for no overlap to 1 for equal masks."),
        ("IoU", "Intersection over union, which is the size of the intersection divided by the "
         "size of the union, from 0 to 1."),
    ),
    *_list_terms(
        "one_ranking",
        ("Boundary", "The outline of a mask, where its inside meets its outside.",
         "boundary|boundaries"),
    ),
    *_list_terms(
        "small_structures",
        ("Case", "One picture or scan with its masks, usually of one patient."),
        ("Label", "The number that marks one kind of structure in a mask, such as 1 for the "
         "liver; that kind is also called a class.", "label|class|classe"),
        ("Pooled Dice", "One Dice from the pixels of several structures or cases added together; "
         "also called micro-averaged Dice.", "pooled|pooling"),
        ("Generalised Dice", "A pooled Dice in which a structure's pixels weigh more the smaller "
         "that structure is.", "generalised"),
    ),
    *_list_terms(
        "too_large",
        ("Precision", "The share of the predicted pixels that are right."),
        ("Recall", "The share of the reference's pixels that the prediction found."),
        ("Tversky index", "A form of Dice in which missed pixels have the weight alpha, and "
         "spurious pixels the weight 1 − alpha.", "Tversky|alpha"),
        ("Volume error", "How much larger the prediction's volume, or area, is as a share of the "
         "reference's; it is negative if the prediction is smaller."),
    ),
    *_list_terms(
        "equal_dice",
        ("Tau", "The tolerance, which is the greatest distance by which a boundary may be off and "
         "still count as right."),
        ("Tau-band", "The strip around a boundary that reaches as far as tau on both sides."),
        ("Surface Dice", "The share of the two boundaries, taken together, that lies within tau "
         "of the opposite boundary, from 0 to 1."),
        ("Observer", "A person who draws a mask."),
    ),
    *_list_terms(
        "millimetres",
        ("Slice", "One flat picture of a scan, which is a stack of such pictures."),
        ("Voxel", "A pixel of a scan, which is a small box as deep as its slice is thick."),
        ("Spacing", "The size of a voxel in each of the three directions, usually in millimetres."),
        ("Hausdorff distance (HD)", "The greatest distance from a point on one mask's boundary to "
         "the other mask's boundary, so that 0 is best.", "Hausdorff|HD"),
        ("HD95", "The Hausdorff distance after the farthest 5% of each boundary are set aside; "
         "also called the 95th-percentile Hausdorff distance."),
    ),
    *_list_terms(
        "severed",
        ("Skeleton", "The line, one pixel wide, that runs along the middle of a shape; also "
         "called its centreline.", "skeleton|centreline"),
        ("clDice", "Centreline Dice, which is 1 if each mask's skeleton lies wholly inside the "
         "other mask, and falls towards 0 as more of them lies outside."),
        ("Betti error", "The difference between the two masks in their numbers of pieces and of "
         "loops or holes, so that 0 is best.", "Betti"),
    ),
    *_list_terms(
        "lesions",
        ("Lesion", "A patch of diseased tissue, such as a tumour."),
        ("Object", "One separate thing in a mask, such as one lesion or one cell."),
        ("Object F1", "Dice with whole objects counted in place of pixels, from 0 to 1."),
        ("Lesion-wise Dice", "The mean of the Dice of each lesion, in which every missed or "
         "spurious lesion counts as 0."),
    ),
    *_list_terms(
        "touching_cells",
        ("Panoptic quality (PQ)", "Object F1 multiplied by the mean IoU of the objects that were "
         "found.", "panoptic|PQ"),
    ),
    *_list_terms(
        "wrong_label",
        ("Training", "Changing a model step by step, until its predictions fit the examples."),
        ("Confusion matrix", "A table that counts, for each label of the reference, how many of "
         "its pixels were given each label in the prediction."),
    ),
    *_list_terms(
        "background",
        ("Background", "All the pixels that belong to no structure."),
    ),
    *_list_terms(
        "empty_masks",
        ("Absent", "In neither the reference nor the prediction, so that Dice would be 0 / 0."),
        ("Smoothing", "Adding a small number, called smooth, to the top and the bottom of a "
         "fraction, so that it never divides by 0.", "smooth(ing|ed)?"),
    ),
    *_list_terms(
        "accuracy",
        ("Accuracy", "The share of all answers that are right, whether they are yes or no."),
        ("Prevalence", "The share of all patients, or of all pixels, that truly have the illness."),
        ("F1", "The name that Dice has when it counts patients in place of pixels.",
         "(?<!object )F1"),
        ("MCC", "The Matthews correlation coefficient, which is 1 for perfect answers and 0 for "
         "answers that are no better than guessing."),
    ),
    *_list_terms(
        "tiles",
        ("Tile", "One of the squares into which a large picture is cut, to be handled alone."),
    ),
    *_list_terms(
        "soft_scores",
        ("Probability map", "A picture that says for each pixel, from 0 to 1, how sure the model "
         "is that the pixel belongs to the structure."),
        ("Threshold", "The value above which a pixel of a probability map goes into the mask."),
        ("Hard Dice", "The ordinary Dice of the mask that is cut from a map at a threshold."),
        ("Soft Dice", "Dice in which each pixel counts by its probability, with no threshold."),
        ("Hit", "A prediction that shares at least one pixel with its reference."),
        ("Average precision", "The mean of the precision over all thresholds, weighted by the "
         "recall that each adds."),
        ("AUC", "The area under the curve, "
         "which is the chance that a pixel of the structure has "
         "a higher probability than a pixel of the background."),
        ("Loss", "The number that training tries to make small, such as 1 minus a score.",
         "loss|losse"),
        ("Cross-entropy", "A loss that adds up one number for each pixel, which grows with the "
         "error of that pixel's probability."),
    ),
    *_list_terms(
        "peeling",
        ("Iteration", "One round of peeling, which takes the outermost layer of pixels off a "
         "shape."),
    ),
)
# fmt: on


def find_terms(text: str) -> list[Term]:
    """List the terms of a text, and those that their definitions use in turn."""
    found = [term for term in TERMS if term.occurs_in(text)]
    definitions = " ".join(term.definition for term in found)
    if all(term in found for term in TERMS if term.occurs_in(definitions)):
        return found
    return find_terms(f"{text} {definitions}")
