"""Seeded shapes with ordinary boundary noise and at most one planted fault."""

import numpy as np
from scipy import ndimage


def scene(seed, fault=None):
    """2D for even seeds and 3D for odd ones. Label 1 has the fault."""
    rng = np.random.default_rng(seed)
    ndim = 2 + seed % 2
    side = 110 if ndim == 2 else 52
    places = np.moveaxis(np.indices((side,) * ndim), 0, -1)

    def wobble(sigma, amplitude):
        field = ndimage.gaussian_filter(rng.standard_normal((side,) * ndim), sigma)
        return amplitude * field / field.std()

    def at(x, y):
        return side * np.array([0.5] * (ndim - 2) + [y, x]) + rng.uniform(-1, 1, ndim)

    def ball(centre, radius):
        return np.linalg.norm(places - centre, axis=-1) - radius

    def tube(start, end, radius):
        along = np.clip((places - start) @ (end - start) / ((end - start) ** 2).sum(), 0, 1)
        return ball(start + along[..., None] * (end - start), radius)

    centre, radius = at(0.3, 0.32), side * rng.uniform(0.15, 0.19)
    body = ball(centre, radius) + wobble(side / 8, side / 90)
    if fault == "severed" or (fault in (None, "too thick", "stray island") and seed % 4 > 1):
        centre = at(0.45, 0.3)
        body = tube(
            centre - (span := at(0.8, rng.uniform(0.3, 0.4)) - centre),
            centre + span,
            rng.uniform(3, 5),
        )
    extra, neighbour = (
        ball(at(0.25, 0.82), rng.uniform(2.5, 4.5)),
        ball(at(0.75, 0.75), side * 0.13),
    )
    is_apart = fault in ("object missed", "falsely joined")
    truth = np.minimum(body, extra) if is_apart else body
    if fault == "falsely joined":
        truth = np.minimum(body, ball(far := at(0.3, 0.8), side * 0.12))
    guess = (body if fault == "object missed" else truth) + wobble(
        rng.uniform(1, 4), rng.uniform(0.3, 0.7)
    )
    if fault == "stray island":
        guess = np.minimum(guess, extra)
    elif fault == "severed":
        guess[abs(places[..., -1] - centre[-1]) < rng.uniform(0.6, 4)] = 1
    elif fault == "falsely joined":
        guess = np.minimum(guess, tube(centre, far, rng.uniform(1.2, 3)))
    elif fault == "hole":
        guess = np.maximum(guess, -ball(centre, rng.uniform(2, radius / 2.5)))
    elif fault in ("too thick", "too thin"):
        guess += rng.uniform(1, 2.5) * (1 if fault == "too thin" else -1)
    elif fault == "shifted":
        direction = rng.standard_normal(ndim)
        guess = ndimage.shift(
            guess,
            direction / np.linalg.norm(direction) * rng.uniform(2.5, 5),
            order=1,
            mode="nearest",
        )
    elif fault == "mirrored":
        guess = np.flip(guess, -1)
    elif fault == "leak":
        guess = np.minimum(guess, tube(centre, at(0.8, 0.3), radius / 2.5))
    elif fault in ("part missed", "confused with another label"):
        cap = places[..., -1] > centre[-1] + radius * rng.uniform(0, 0.25)
    reference = (truth < 0) + 2 * (neighbour < 0) * (truth >= 0)
    prediction = (guess < 0) + 2 * (neighbour + wobble(2, 0.5) < 0) * (guess >= 0)
    if fault in ("part missed", "confused with another label"):
        prediction[cap & (prediction == 1)] = 0 if fault == "part missed" else 2
    relabelled = {"structure missed": [0, 0, 2], "labels swapped": [0, 2, 1]}.get(fault, [0, 1, 2])
    return reference, np.array(relabelled)[prediction]
