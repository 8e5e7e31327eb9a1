"""Metrics of shape and connection."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from numbers import Integral

from segviz.core.both import Both
from segviz.core.errors import InputError, RefusalError
from segviz.core.pair import RegionPair
from segviz.core.skeleton import Method, Skeleton
from segviz.metrics.base import (
    Agreement,
    Citation,
    Evidence,
    Metric,
    Statement,
    parameter,
)


@dataclass(frozen=True)
class ClDice(Agreement):
    """Centreline Dice (clDice), which scores how well tubes such as vessels are followed.

    It is the harmonic mean of the shares of each mask's skeleton that lie inside the other mask.

    Parameters
    ----------
    skeleton : {"thinning", "skimage"}, default "thinning"
        How a volume is thinned. The published code uses scikit-image's method, which erases some
        shapes of even width.
    iterations : int, optional
        Use the peeled skeleton of the clDice loss instead, with this many erosions.
    smooth : float, default 0
        A term added to the numerator and the denominator.

    Examples
    --------
    The prediction covers 3 of a line's 5 pixels, and nothing else. The shares are 0.6 and 1.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1, 1, 1], [0, 0, 0, 0, 0]], [[1, 1, 1, 0, 0], [0, 0, 0, 0, 0]])
    >>> print(sv.ClDice()(pair))
    0.750
    """

    name = "cldice"
    title = "clDice"
    full_name = "centreline Dice coefficient"
    formula = "2·P·S / (P + S), with P and S the covered shares of the two skeletons"
    pitfall = (
        "It is made for tubes, such as vessels. A round structure has a short skeleton, so a small "
        "change can move its score a lot."
    )
    citation = Citation(
        "Shit et al., 2021",
        "Shit S, Paetzold JC, Sekuboyina A, et al. clDice: a novel topology-preserving loss "
        "function for tubular structure segmentation. CVPR, 2021.",
    )
    evidence = Evidence.SKELETONS

    skeleton: str = parameter("thinning", "thinning, or skimage for scikit-image's in 3D too")
    iterations: int | None = parameter(None, "use the loss's peeled skeleton, with N erosions")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.skeleton not in ("thinning", "skimage"):
            raise InputError(
                f"skeleton must be thinning or skimage, not {self.skeleton!r}. "
                "For the peeled skeleton give iterations=N."
            )
        if self.iterations is None:
            return
        if not isinstance(self.iterations, Integral) or self.iterations < 0:
            raise InputError(f"iterations must be a whole number from 0, not {self.iterations!r}.")
        if self.skeleton != "thinning":
            raise InputError("iterations selects the peeled skeleton; leave out skeleton=skimage.")

    @property
    def method(self) -> Method:
        if self.iterations is not None:
            return "peeled"
        return "skimage" if self.skeleton == "skimage" else "thinning"

    def select_skeletons(self, pair: RegionPair) -> Both[Skeleton]:
        """Return the skeletons that this metric counts, unless they would mislead."""
        skeletons = pair.skeletons(self.method)
        if self.iterations is not None:
            needed = max(skeleton.erosions for skeleton in skeletons)
            if needed == math.inf:
                raise RefusalError("a mask fills the picture, so no number of iterations peels it")
            if self.iterations < needed:
                raise RefusalError(
                    f"with iterations={self.iterations} the thickest structure has no skeleton; "
                    f"iterations={needed} would do"
                )
        for role, skeleton in skeletons._asdict().items():
            if getattr(pair, role).size and not skeleton.size:
                raise RefusalError(
                    f"the {role} was erased by scikit-image's thinning, as shapes of even width "
                    "are; the default skeleton keeps them"
                )
        return skeletons

    def measure_shares(self, pair: RegionPair) -> Both[float]:
        """The covered share of each skeleton: topology sensitivity, then topology precision."""

        def measure_share(skeleton: Skeleton) -> float:
            if self.smooth and not skeleton.size:
                return 1.0  # smooth / smooth, as the loss has it; the other share stays near 0
            return self.divide(skeleton.covered_size, skeleton.size)

        return Both(*map(measure_share, self.select_skeletons(pair)))

    def measure(self, pair: RegionPair) -> float:
        sensitivity, precision = self.measure_shares(pair)
        total = sensitivity + precision
        return 2 * sensitivity * precision / total if total else 0.0

    def is_measured(self, pair: RegionPair) -> bool:
        return pair.is_measured(self.method)

    def describe_score(self, pair: RegionPair) -> tuple[str, str]:
        def describe(whose: str, skeleton: Skeleton, share: float) -> str:
            if not skeleton.size:
                return f"{whose} skeleton: the mask is empty"
            fraction = self.format_fraction([f"{skeleton.covered_size:,}"], [f"{skeleton.size:,}"])
            return f"{whose} skeleton covered: {fraction} = {share:.3f}"

        skeletons, shares = self.select_skeletons(pair), self.measure_shares(pair)
        return (
            describe("Reference", skeletons.reference, shares.reference),
            describe("Predicted", skeletons.prediction, shares.prediction),
        )

    def describe_method(self, dimensions: Collection[int], unit: str) -> Iterator[Statement]:
        if self.method == "peeled":
            yield Statement("Skeletons came from the peeling of the clDice loss.")
        elif self.method == "thinning" and 3 in dimensions:
            yield Statement("Skeletons came from topology-preserving thinning, with spurs pruned.")
        else:
            yield Statement("Skeletons came from scikit-image's thinning algorithm.")


@dataclass(frozen=True)
class BettiError(Metric):
    """The Betti number error: by how many components, loops and cavities the masks differ.

    It is infinite if only one mask has the label.

    Parameters
    ----------
    dimension : {0, 1, 2}, optional
        Count only components (0), loops (1) or cavities (2). By default all are added up.

    Examples
    --------
    The prediction fills a ring, so it has the one component but lacks the loop.

    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 1], [1, 0, 1], [1, 1, 1]], [[1, 1, 1], [1, 1, 1], [1, 1, 1]])
    >>> print(sv.BettiError()(pair))
    1.000
    >>> print(sv.BettiError(dimension=0)(pair))
    0.000
    """

    name = "betti_error"
    title = "Betti error"
    full_name = "Betti number error"
    citation = Citation(
        "Hu et al., 2019",
        "Hu X, Li F, Samaras D, Chen C. Topology-preserving deep image segmentation. NeurIPS, "
        "2019.",
    )
    formula = (
        "the sum of the absolute differences in the numbers of components, loops and cavities (the "
        "Betti numbers)"
    )
    pitfall = (
        "It compares only counts, and not places. A break in one place can cancel a false "
        "connection in another."
    )
    best = 0.0
    worst = math.inf

    dimension: int | None = parameter(None, "only 0 (components), 1 (loops) or 2 (cavities)")

    def __post_init__(self) -> None:
        if self.dimension not in (None, 0, 1, 2):
            raise InputError(f"dimension must be 0, 1 or 2, not {self.dimension!r}.")

    def measure(self, pair: RegionPair) -> float:
        numbers = enumerate(zip(*pair.betti_numbers, strict=True))
        return sum(
            abs(ours - theirs) for k, (ours, theirs) in numbers if self.dimension in (None, k)
        )
