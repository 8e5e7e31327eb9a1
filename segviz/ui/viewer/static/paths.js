/** The reference's outline, split into what can stay and what must be redrawn. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Overlap, Path, Totals} from "./types.js" */
import { findSplit } from "./boundaries.js";
import { clamp } from "./numbers.js";

export const PATH_PARTS = ["REFERENCE_WITHIN", "REFERENCE_BEYOND"];

/** @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap @param {number} position @returns {Totals} */
export function drawPath(context, overlay, viewer, camera, overlap, position) {
  const { frame, codes, scene, plane } = viewer;
  drawPrediction(context, overlay, viewer, camera, overlap);
  const [path, limit] = [viewer.store.getPath(position), findSplit(viewer, position)];
  if (!path || limit === null || viewer.previewedStop >= 0) return {};
  const isLine = !path.arePixels && plane.normal === path.normal;
  const addPiece = isLine ? addLine : addVoxel;
  const [shapes, totals] = [PATH_PARTS.map(() => new Path2D()), new Float64Array(32)];
  for (const piece of frame.listMembers(path, position)) {
    const part = path.distances[piece] <= limit ? 0 : 1;
    totals[codes[PATH_PARTS[part]]] += path.areas[piece];
    addPiece(shapes[part], path, piece, camera);
  }
  const width = clamp(camera.voxelSize / 1.8, camera.ratio, 2.5 * camera.ratio);
  context.save();
  PATH_PARTS.forEach((name, part) => {
    if (!viewer.isShown(name)) return;
    const { colour } = scene.categories[name];
    Object.assign(context, {
      globalAlpha: Math.min(1, viewer.strength),
      fillStyle: colour,
      strokeStyle: colour,
      lineCap: "round",
      lineWidth: part ? 1.6 * width : width,
    });
    if (isLine) context.stroke(shapes[part]);
    else context.fill(shapes[part]);
  });
  context.restore();
  return totals;
}

/** What the clinician starts from. @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap */
function drawPrediction(context, overlay, viewer, camera, overlap) {
  const { frame, codes } = viewer;
  const bit = viewer.getBit("PREDICTION");
  const bitsOf = Uint32Array.from(frame.tabulateMembership(1), (isInside) => isInside && bit);
  bitsOf[codes.IGNORED] = viewer.getBit("IGNORED");
  overlay.fillCodes(frame.cutCodes(overlap), camera, bitsOf);
  overlay.drawOn(context, viewer.mix(1.6));
}

/** @param {Path2D} shape @param {Path} path @param {number} piece @param {Camera} camera */
function addLine(shape, { points, ends }, piece, { plane: { right, down }, x0, y0, dx, dy }) {
  const x = x0 + (points[3 * piece + right] + 0.5) * dx;
  const y = y0 + (points[3 * piece + down] + 0.5) * dy;
  shape.moveTo(x + ends[6 * piece + right] * dx, y + ends[6 * piece + down] * dy);
  shape.lineTo(x + ends[6 * piece + 3 + right] * dx, y + ends[6 * piece + 3 + down] * dy);
}

/** Seen from the side, an outline is the voxels at which it crosses. @param {Path2D} shape @param {Path} path @param {number} piece @param {Camera} camera */
function addVoxel(shape, { points }, piece, { plane: { right, down }, x0, y0, dx, dy, ratio }) {
  const [width, height] = [Math.max(ratio, Math.abs(dx)), Math.max(ratio, Math.abs(dy))];
  const x = x0 + (points[3 * piece + right] + 0.5) * dx;
  const y = y0 + (points[3 * piece + down] + 0.5) * dy;
  shape.rect(x - width / 2, y - height / 2, width, height);
}
