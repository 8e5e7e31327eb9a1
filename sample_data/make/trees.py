"""Branching trees of tubes, and two ways to grow them."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from .grid import Array, Grid
from .shapes import Points, capsules, spline


class Tree:
    """Nodes a few voxels apart. Node 0 is the root and parents come before their children."""

    def __init__(self, root: Iterable[float], step: float) -> None:
        self.step = step
        self.points = [np.array(list(root), dtype=float)]
        self.parents = [0]

    def extend(self, node: int, knots: Points | Array) -> int:
        """Add a smooth branch from a node through the knots, and return its tip."""
        for point in spline(np.vstack([self.points[node], knots]), self.step)[1:]:
            self.points.append(point)
            self.parents.append(node)
            node = len(self.points) - 1
        return node

    def nearest(self, position: Iterable[float]) -> int:
        return int(np.linalg.norm(np.array(self.points) - list(position), axis=1).argmin())

    def load(self) -> Array:
        """Return the length of tree that each node supplies, from which its radius follows."""
        load = np.full(len(self.points), self.step)
        for node in range(len(load) - 1, 0, -1):
            load[self.parents[node]] += load[node]
        return load

    def downstream(self, chosen: Array) -> Array:
        """Return the chosen nodes together with all that they supply."""
        reached = chosen.copy()
        for node, parent in enumerate(self.parents):
            reached[node] |= reached[parent]
        return reached

    def draw(self, grid: Grid, radii: Array, keep: Array | None = None) -> Array:
        """Return the signed distance to the tree, or to the nodes that `keep` marks."""
        ends = np.column_stack([self.points, radii])
        starts = ends[self.parents]
        # A twig must not begin as wide as the trunk that it leaves.
        starts[:, -1] = np.minimum(starts[:, -1], 1.3 * radii)
        drawn = slice(None) if keep is None else keep
        return capsules(grid, zip(starts[drawn], ends[drawn], strict=True))

    def fill(self, node: int, region: Array, generations: int) -> None:
        """Fork towards the two halves of a cloud of points, again and again, as bronchi do."""
        if generations == 0 or len(region) < 6:
            return
        start = self.points[node]
        heading = unit(region.mean(axis=0) - start)
        centred = region - region.mean(axis=0)
        across = centred - 0.6 * np.outer(centred @ heading, heading)
        widest = np.linalg.eigh(across.T @ across)[1][:, -1]
        side = centred @ widest * np.sign(widest[0]) > 0
        for half in (region[side], region[~side]):
            reach = 0.45 * (half.mean(axis=0) - start)
            if generations == 1:  # The last twigs run out to the edge of the cloud.
                reach = 0.7 * (half[np.linalg.norm(half - start, axis=1).argmax()] - start)
            bend = start + 0.42 * reach + 0.1 * np.linalg.norm(reach) * heading
            self.fill(self.extend(node, np.array([bend, start + reach])), half, generations - 1)

    def sprout(self, targets: Array, gap: float, rng: np.random.Generator) -> None:
        """Send winding side branches to the targets until none is further away than `gap`."""
        root = self.points[0]
        distance = np.full(len(targets), np.inf)
        seen = 0
        while True:
            points = np.array(self.points)
            to_new = np.linalg.norm(targets[:, None] - points[seen:], axis=2)
            distance, seen = np.minimum(distance, to_new.min(axis=1)), len(points)
            # Short reaches keep a branch from cutting across the whole tree.
            within_reach = np.where(distance < 2.6 * gap, distance, 0)
            if within_reach.max() < gap:
                return
            target = targets[within_reach.argmax()]
            # Favour nodes near the root that already head this way, so that forks are acute.
            cost = np.linalg.norm(points - target, axis=1)
            cost += 0.35 * np.linalg.norm(points - root, axis=1)
            headings = unit(points - points[self.parents])
            cost -= gap * np.sum(headings * unit(target - points), axis=1)
            node = int(cost.argmin())
            self.extend(node, winding_path(points[node], headings[node], target, rng))


def vessels_in(
    grid: Grid, organ: Array, root: tuple[int, int, int], widest: float, generations: int
) -> Array:
    """Return the signed distance to vessels that fan out from `root` through a mask."""
    tree = Tree(root, step=5)
    tree.fill(0, grid.scatter(organ, 16 * 2**generations), generations)
    load = tree.load()
    return tree.draw(grid, np.maximum(0.65, widest * (load / load[0]) ** 0.36))


def unit(vector: Array) -> Array:
    return np.asarray(vector / (np.linalg.norm(vector, axis=-1, keepdims=True) + 1e-9))


def winding_path(start: Array, heading: Array, end: Array, rng: np.random.Generator) -> Array:
    """Return knots that lead from `start` to `end`, leaning at first towards `heading`."""
    length = np.linalg.norm(end - start)
    share = np.linspace(0, 1, max(4, int(length / 9)))[1:, None]
    lean = 0.45 * length * share * (1 - share) ** 2 * (heading - unit(end - start))
    wander = ndimage.gaussian_filter1d(rng.normal(0, 5.5, (len(share), len(start))), 1, axis=0)
    return np.asarray(start + share * (end - start) + lean + wander * np.sqrt(share))
