/** What lies under the pointer, in words. */

/** @import {Viewer} from "./viewer.js" */
import { short } from "./numbers.js";
import { valuesAt, volumeOf } from "./slicing.js";

/** @param {Viewer} viewer @param {number[]} place in voxels, on all three axes */
export function readout(viewer, place) {
  const { space, store, scene } = viewer;
  const voxel = place.map(Math.floor);
  if (voxel.some((index, axis) => index < 0 || index >= space.shape[axis])) return "";
  const parts = [`[${space.arrayAxes.map((axis) => voxel[axis]).join(", ")}]`];
  const values = store.image && valuesAt(store.image, voxel);
  if (values) parts.push(`image ${[...values].map((value) => short(value, 5)).join(", ")}`);
  const rank = store.map && valuesAt(store.map, voxel)?.[0];
  if (store.cuts && typeof rank === "number")
    parts.push(`map ${(store.cuts.stops[rank]?.threshold ?? 1).toFixed(2)}`);
  /** @param {number} code */
  const nameOf = (code) =>
    Object.values(scene.categories)
      .find((each) => each.code === code)
      ?.label.toLowerCase();
  const category = store.overlap && nameOf(valuesAt(volumeOf(store.overlap), voxel)?.[0] ?? 0);
  if (category || !scene.labels) parts.push(category ?? "in neither mask");
  if (scene.labels) {
    const [reference, prediction] = viewer
      .labelsAt(voxel)
      .map((entry) => entry?.name ?? "background");
    parts.push(reference === prediction ? reference : `${reference}, predicted as ${prediction}`);
  }
  const { skeleton } = store;
  for (const point of skeleton ? viewer.frame.members(skeleton) : []) {
    const isHere = voxel.every((index, axis) => skeleton?.points[3 * point + axis] === index);
    if (isHere && skeleton) parts.push(nameOf(skeleton.codes[point]) ?? "");
  }
  return [...parts, ...boundaryNear(viewer, place)].join(" · ");
}

/** @param {Viewer} viewer @param {number[]} place */
function boundaryNear(viewer, place) {
  const { surface } = viewer.store;
  if (!surface) return [];
  const { down, right } = viewer.plane;
  let [nearest, gap] = [-1, 1];
  for (const element of viewer.frame.members(surface)) {
    const across = surface.points[3 * element + right] - place[right];
    const along = surface.points[3 * element + down] - place[down];
    if (across * across + along * along < gap)
      [nearest, gap] = [element, across * across + along * along];
  }
  if (nearest < 0) return [];
  const whose = nearest < surface.referenceCount ? "reference" : "predicted";
  const distance = surface.distances[nearest];
  const off = Number.isFinite(distance)
    ? `${short(distance, 3)} ${viewer.space.unit} off`
    : "with no counterpart";
  return [`${whose} boundary ${off}`];
}
