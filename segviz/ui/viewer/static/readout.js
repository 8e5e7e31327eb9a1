/** What lies under the pointer, in words. */

/** @import {Viewer} from "./viewer.js" */
import { describeElement } from "./boundaries.js";
import { formatShort } from "./numbers.js";
import { readVoxel, toVolume } from "./slicing.js";

/** @param {Viewer} viewer @param {number[]} place in voxels, on all three axes */
export function describePlace(viewer, place) {
  const { space, store, scene } = viewer;
  const voxel = place.map(Math.floor);
  if (voxel.some((index, axis) => index < 0 || index >= space.shape[axis])) return "";
  const parts = [`[${space.arrayAxes.map((axis) => voxel[axis]).join(", ")}]`];
  const values = store.image && readVoxel(store.image, voxel);
  if (values) parts.push(`image ${[...values].map((value) => formatShort(value, 5)).join(", ")}`);
  const rank = store.map && readVoxel(store.map, voxel)?.[0];
  if (store.thresholdStops && typeof rank === "number")
    parts.push(`map ${(store.thresholdStops.stops[rank]?.threshold ?? 1).toFixed(2)}`);
  /** @param {number} code */
  const nameCode = (code) =>
    Object.values(scene.categories)
      .find((each) => each.code === code)
      ?.label.toLowerCase();
  const picture = viewer.errorPicture;
  const category = picture && nameCode(readVoxel(toVolume(picture), voxel)?.[0] ?? 0);
  if (category || !scene.labels) parts.push(category ?? "in neither mask");
  if (scene.labels) {
    const [reference, prediction] = findLabelsAt(viewer, voxel).map(
      (entry) => entry?.name ?? "background",
    );
    parts.push(reference === prediction ? reference : `${reference}, predicted as ${prediction}`);
  }
  if (viewer.state.mode === "labels") return parts.join(" · ");
  const position = scene.panels.findIndex(({ evidence }) => evidence === "skeletons");
  const skeleton = store.getSkeleton(position);
  if (skeleton) {
    for (const point of viewer.frame.listMembers(skeleton, position)) {
      const isHere = voxel.every((index, axis) => skeleton.points[3 * point + axis] === index);
      if (isHere) parts.push(nameCode(skeleton.codes[point]) ?? "");
    }
  }
  return [...parts, ...describeNearestBoundary(viewer, place)].join(" · ");
}

/** The reference's and the prediction's label. @param {Viewer} viewer @param {number[]} voxel */
export function findLabelsAt({ store, scene }, voxel) {
  return store.labelVolumes.map(
    (volume) => scene.labels?.entries[(readVoxel(volume, voxel)?.[0] ?? 0) - 1],
  );
}

/** @param {Viewer} viewer @param {number[]} place */
function describeNearestBoundary(viewer, place) {
  const position = viewer.scene.panels.findIndex(({ evidence }) => evidence === "surfaces");
  const surface = viewer.store.getSurface(position);
  if (!surface) return [];
  const offset = surface.areVoxels ? 0.5 : 0;
  const { down, right } = viewer.plane;
  let [nearest, gap] = [-1, 1];
  for (const element of viewer.frame.listMembers(surface, position)) {
    const across = surface.points[3 * element + right] + offset - place[right];
    const along = surface.points[3 * element + down] + offset - place[down];
    if (across * across + along * along < gap)
      [nearest, gap] = [element, across * across + along * along];
  }
  return nearest < 0 ? [] : [describeElement(surface, nearest, viewer.space.unit)];
}
