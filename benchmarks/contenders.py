"""Dice, surface Dice and HD95 of every label, by segviz and by its peers."""

import warnings

import numpy as np
import surface_distance

import segviz as sv

Spacing = tuple[float, ...]


def segviz(
    reference, prediction, spacing: Spacing, labels, tau: float, convention: str = "deepmind"
) -> np.ndarray:
    specs = ["dice", f"surface_dice:convention={convention}", f"hd95:convention={convention}"]
    table = sv.score(reference, prediction, specs, tau=tau, spacing=spacing).table
    is_shared = np.isin(table["label"].to_numpy(int), labels)
    return np.stack([table[spec].to_numpy()[is_shared] for spec in specs], axis=1)


def deepmind(reference, prediction, spacing: Spacing, labels, tau: float) -> np.ndarray:
    rows = []
    for label in labels:
        masks = reference == label, prediction == label
        distances = surface_distance.compute_surface_distances(*masks, spacing)
        rows.append(
            [
                surface_distance.compute_dice_coefficient(*masks),
                surface_distance.compute_surface_dice_at_tolerance(distances, tau),
                surface_distance.compute_robust_hausdorff(distances, 95),
            ]
        )
    return np.array(rows)


def monai(reference, prediction, spacing: Spacing, labels, tau: float) -> np.ndarray:
    """One label at a time, since one-hot volumes of them all would not fit in memory."""
    import torch
    from monai import metrics

    rows = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for label in labels:
            masks = [
                torch.from_numpy(each == label)[None, None] for each in (prediction, reference)
            ]
            options = {"include_background": True, "spacing": list(spacing)}
            scores = (
                metrics.compute_dice(*masks),
                metrics.compute_surface_dice(*masks, [tau], **options),
                metrics.compute_hausdorff_distance(*masks, percentile=95, **options),
            )
            rows.append([each.item() for each in scores])
    return np.array(rows)
