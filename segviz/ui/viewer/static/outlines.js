/** The polygons from which the masks were made, over the voxels of their slice. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Outlines} from "./types.js" */
import { writeLabel } from "./annotations.js";

const SIDES = [
  { category: "REFERENCE", label: "Reference contour", dashes: [], width: 2.5 },
  { category: "PREDICTION", label: "Predicted contour", dashes: [6, 4], width: 1.75 },
];

/** The other views show further labels or models, whose polygons are not at hand. @param {Viewer} viewer */
export function offersOutlines({ scene, state, isIn3d }) {
  return Boolean(scene.outlinesUrl) && !isIn3d && !["labels", "sides"].includes(state.mode);
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Viewer} viewer @param {number[]} sides 0 is the reference, and 1 the prediction */
export function drawOutlines(context, camera, viewer, sides = [0, 1]) {
  const { state, plane, index, frame, space } = viewer;
  const { outlines } = viewer.store;
  if (!outlines || !state.showsOutlines || !offersOutlines(viewer)) return;
  const { x0, y0, dx, dy, ratio } = camera;
  const drawn = sides.filter((side) => outlines.normals[side] !== null);
  drawn.forEach((side, row) => {
    const [normal, y] = [outlines.normals[side], (30 + 17 * row) * ratio];
    const shape = new Path2D(`M${8 * ratio},${y} h${22 * ratio}`); // the sample in the key
    let { label } = SIDES[side];
    if (normal === plane.normal) {
      const rings = frame.keep(`outlines ${side}`, [outlines, plane, index], () =>
        traceRings(outlines, side, viewer),
      );
      shape.addPath(rings, new DOMMatrix([dx, 0, 0, dy, x0, y0]));
    } else label += `: ${space.planes.find((each) => each.normal === normal)?.name} only`;
    strokeSide(context, shape, side, viewer, ratio);
    writeLabel(context, label, 36 * ratio, y, ratio, "left");
  });
}

/** One mask's rings on the slice on show, in voxels. @param {Outlines} outlines @param {number} side @param {Viewer} viewer */
function traceRings({ points, starts, slices, referenceCount }, side, { plane, index }) {
  const shape = new Path2D();
  const [first, stop] = side ? [referenceCount, starts.length - 1] : [0, referenceCount];
  for (let ring = first; ring < stop; ring++) {
    if (slices[3 * ring + plane.normal] !== index) continue;
    const start = starts[ring];
    shape.moveTo(points[3 * start + plane.right], points[3 * start + plane.down]);
    for (let point = start + 1; point < starts[ring + 1]; point++)
      shape.lineTo(points[3 * point + plane.right], points[3 * point + plane.down]);
    // closePath takes longer with every ring that the path already has.
    shape.lineTo(points[3 * start + plane.right], points[3 * start + plane.down]);
  }
  return shape;
}

/** A dark edge makes the line stand out on any overlay. @param {CanvasRenderingContext2D} context @param {Path2D} shape @param {number} side @param {Viewer} viewer @param {number} ratio */
function strokeSide(context, shape, side, { scene }, ratio) {
  const { category, dashes, width } = SIDES[side];
  context.save();
  context.lineJoin = "round";
  context.setLineDash(dashes.map((length) => length * ratio));
  Object.assign(context, { strokeStyle: "#000c", lineWidth: (width + 1.5) * ratio }).stroke(shape);
  const { colour } = scene.categories[category];
  Object.assign(context, { strokeStyle: colour, lineWidth: width * ratio }).stroke(shape);
  context.restore();
}
