/** Which object lies under each pixel of the canvas. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Objects} from "./types.js" */

const MOST_RUNS = 100_000; // on a slice, which a frame can afford to draw one by one
const FIELDS = 5; // of a run's box on the slice: x, y, their two ends, and its object

/** For each mask, the object under each pixel, counted from 1. @param {Viewer} viewer @param {Camera} camera @param {Objects} objects @param {number} position */
export function rasterise(viewer, camera, objects, position) {
  const { frame, plane, index, space } = viewer;
  const { x0, y0, dx, dy, width, height } = camera;
  const buffers = frame.keep(`owners ${position}`, [width, height], () =>
    [0, 1].map(() => new Int32Array(width * height)),
  );
  frame.keep(`rasterised ${position}`, [objects, buffers, plane, index, x0, y0, dx, dy], () => {
    for (const buffer of buffers) buffer.fill(0);
    const columns = placeEdges(x0, dx, space.shape[plane.right]);
    const rows = placeEdges(y0, dy, space.shape[plane.down]);
    const { always, byLine } = listRuns(viewer, objects, position);
    const [edges, limit] = objects.runAxis === plane.down ? [columns, width] : [rows, height];
    /** Whether a line of voxels covers any pixel. @param {unknown} _ @param {number} line */
    const isSeen = (_, line) =>
      Math.max(0, Math.min(edges[line], edges[line + 1])) <
      Math.min(limit, Math.max(edges[line], edges[line + 1]));
    for (const boxes of [always, ...byLine.filter(isSeen)])
      fillBoxes(buffers, boxes, objects.referenceCount, camera, columns, rows);
  });
  return buffers;
}

/** @param {Int32Array[]} buffers @param {Int32Array} boxes @param {number} referenceCount @param {Camera} camera @param {Int32Array} columns @param {Int32Array} rows */
function fillBoxes(buffers, boxes, referenceCount, { width, height }, columns, rows) {
  for (let at = 0; at < boxes.length; at += FIELDS) {
    const x = boxes[at];
    const y = boxes[at + 1];
    const endX = boxes[at + 2];
    const endY = boxes[at + 3];
    const owner = boxes[at + 4];
    const left = Math.min(columns[x], columns[endX]);
    const top = Math.min(rows[y], rows[endY]);
    const stop = Math.min(width, Math.max(left + 1, columns[x], columns[endX]));
    const bottom = Math.min(height, Math.max(top + 1, rows[y], rows[endY]));
    const buffer = buffers[owner < referenceCount ? 0 : 1];
    for (let row = Math.max(0, top); row < bottom; row++)
      for (let column = Math.max(0, left); column < stop; column++)
        buffer[row * width + column] = owner + 1;
  }
}

/** The pixel at each edge between the voxels of an axis. @param {number} start @param {number} step @param {number} count */
function placeEdges(start, step, count) {
  return new Int32Array(count + 1).map((_, edge) => Math.round(start + edge * step));
}

/**
 * The runs that meet the slice on show, those of smaller objects last. However far the view is
 * zoomed out, each that is `always` drawn keeps a pixel. In a crowd that is the first run of each
 * object, and the others are drawn only if their line of voxels is seen.
 * @param {Viewer} viewer @param {Objects} objects @param {number} position
 */
function listRuns({ frame, plane, index, space }, objects, position) {
  const { starts, lengths, owners, runAxis } = objects;
  return frame.keep(`runs ${position}`, [objects, plane, index], () => {
    /** @type {number[]} */
    const found = [];
    for (let run = 0; run < lengths.length; run++) {
      const gap = index - starts[3 * run + plane.normal];
      if (gap >= 0 && gap < (runAxis === plane.normal ? lengths[run] : 1)) found.push(run);
    }
    /** @param {number[]} runs */
    const pack = (runs) => packBoxes(runs, objects, plane);
    if (found.length <= MOST_RUNS) return { always: pack(found), byLine: [] };
    const across = runAxis === plane.down ? plane.right : plane.down;
    /** @type {number[][]} */
    const lines = Array.from({ length: space.shape[across] }, () => []);
    for (const run of found) lines[starts[3 * run + across]].push(run);
    const firsts = found.filter((run, k) => !k || owners[run] !== owners[found[k - 1]]);
    return { always: pack(firsts), byLine: lines.map(pack) };
  });
}

/** Side by side in memory, they are drawn several times as fast. @param {number[]} runs @param {Objects} objects @param {Viewer["plane"]} plane */
function packBoxes(runs, { starts, lengths, owners, runAxis }, { right, down }) {
  const boxes = new Int32Array(FIELDS * runs.length);
  runs.forEach((run, k) => {
    const at = FIELDS * k;
    boxes[at] = starts[3 * run + right];
    boxes[at + 1] = starts[3 * run + down];
    boxes[at + 2] = boxes[at] + (runAxis === right ? lengths[run] : 1);
    boxes[at + 3] = boxes[at + 1] + (runAxis === down ? lengths[run] : 1);
    boxes[at + 4] = owners[run];
  });
  return boxes;
}
