"""Metrics of shape and connection."""

import math
from dataclasses import dataclass
from numbers import Integral

from segviz.core.errors import InputError, RefusalError
from segviz.core.pair import Both, RegionPair
from segviz.core.skeleton import Skeleton
from segviz.metrics.base import Agreement, parameter


@dataclass(frozen=True)
class ClDice(Agreement):
    """The harmonic mean of the shares of each skeleton that lie inside the other mask."""

    name = "cldice"
    title = "clDice"
    formula = "2·P·S / (P + S), with P and S the covered shares of the two skeletons"
    pitfall = "It is made for tubes. On blobs the skeleton is short and the score erratic."
    citation = "Shit et al., 2021"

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

    def skeletons(self, pair: RegionPair) -> Both[Skeleton]:
        """The skeletons that this metric counts, unless they would mislead."""
        if self.iterations is None:
            skeletons = pair.skeletons("skimage" if self.skeleton == "skimage" else "thinning")
        else:
            skeletons = pair.skeletons("peeled")
            needed = max(skeleton.erosions for skeleton in skeletons)
            if needed == math.inf:
                raise RefusalError("a mask fills the picture, so no number of iterations peels it")
            if self.iterations < needed:
                raise RefusalError(
                    f"iterations={self.iterations} leaves the thickest structure without a "
                    f"skeleton; iterations={needed} would do"
                )
        for role, skeleton in skeletons._asdict().items():
            if getattr(pair, role).size and not skeleton.size:
                raise RefusalError(
                    f"scikit-image's thinning erased the {role}, as it does shapes of even width; "
                    "the default skeleton keeps them"
                )
        return skeletons

    def shares(self, pair: RegionPair) -> Both[float]:
        """The covered share of each skeleton: topology sensitivity, then topology precision."""

        def share(skeleton: Skeleton) -> float:
            if self.smooth and not skeleton.size:
                return 1.0  # smooth / smooth, as the loss has it; the other share stays near 0
            return self.ratio(skeleton.covered_size, skeleton.size)

        return Both(*map(share, self.skeletons(pair)))

    def _measure(self, pair: RegionPair) -> float:
        sensitivity, precision = self.shares(pair)
        total = sensitivity + precision
        return 2 * sensitivity * precision / total if total else 0.0
