"""Finding the objects of a pair, and those among them that count neither way."""

from dataclasses import dataclass, replace

import numpy as np

from segviz.core.both import Both
from segviz.core.connectivity import Connectivity
from segviz.core.grid import Grid
from segviz.core.matching import ObjectPair
from segviz.core.objects import Instances, Objects
from segviz.core.region import Region


@dataclass(frozen=True)
class ObjectRules:
    """Whether the user called the masks instances, and leaves out objects at the edge."""

    are_instances: bool = False
    drops_edge: bool = False


def pair_objects(
    regions: Both[Region],
    instances: Both[Instances | Objects | None],
    ignored: Region,
    grid: Grid,
    connectivity: Connectivity,
    rules: ObjectRules,
) -> ObjectPair:
    """The ``regions`` lack the ignored voxels already, but the ``instances`` still have them."""
    order = _choose_order(regions.reference, instances.reference)

    def find(region: Region, given: Instances | Objects | None) -> Objects:
        if given is None:
            return Objects.of_components(region, connectivity, grid.shape, order)
        return given if isinstance(given, Objects) else _remove_void(given, ignored, grid, order)

    found = Both(*map(find, regions, instances))
    excused = (
        each.is_void | each.is_crowd | (rules.drops_edge and each.touch_edge) for each in found
    )
    return ObjectPair.of(found, Both(*excused))


def _choose_order(region: Region, instances: Instances | Objects | None) -> tuple[int, ...]:
    """The order of axes in which the reference has its runs already."""
    if isinstance(instances, Objects):
        return instances.order
    return next(iter((instances or {}).values()), region).order


def _remove_void(instances: Instances, void: Region, grid: Grid, order: tuple[int, ...]) -> Objects:
    whole = Objects.of_instances(instances, grid.shape, order)
    if not void.size:
        return whole
    indices, _, lost = whole.overlap(Objects.of_instances({1: void}, grid.shape, order))
    if not len(indices):
        return whole
    cut = {number: instances[number].without(void) for number in whole.numbers[indices].tolist()}
    objects = Objects.of_instances({**instances, **cut}, grid.shape, order)
    mostly_void = whole.numbers[indices[2 * lost > whole.sizes[indices]]]
    return replace(objects, is_void=np.isin(objects.numbers, mostly_void))
