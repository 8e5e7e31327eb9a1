/** Which object lies under each pixel of the canvas. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Objects} from "./types.js" */

const MOST_RUNS = 100_000; // on a slice, which a frame can afford to draw one by one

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
    const { all, firsts, byLine } = listRuns(viewer, objects, position);
    const [edges, limit] = objects.runAxis === plane.down ? [columns, width] : [rows, height];
    /** Whether a line of voxels covers any pixel. @param {unknown} _ @param {number} line */
    const isSeen = (_, line) =>
      Math.max(0, Math.min(edges[line], edges[line + 1])) <
      Math.min(limit, Math.max(edges[line], edges[line + 1]));
    // However far the view is zoomed out, a run keeps a pixel. In a crowd, each object does.
    for (const runs of all.length > MOST_RUNS ? [firsts, ...byLine.filter(isSeen)] : [all])
      fillRuns(buffers, runs, objects, plane, camera, columns, rows);
  });
  return buffers;
}

/** @param {Int32Array[]} buffers @param {Int32Array} runs @param {Objects} objects @param {Viewer["plane"]} plane @param {Camera} camera @param {Int32Array} columns @param {Int32Array} rows */
function fillRuns(buffers, runs, objects, { right, down }, { width, height }, columns, rows) {
  const { starts, lengths, owners, runAxis, referenceCount } = objects;
  for (let k = 0; k < runs.length; k++) {
    const run = runs[k];
    const x = starts[3 * run + right];
    const y = starts[3 * run + down];
    const endX = x + (runAxis === right ? lengths[run] : 1);
    const endY = y + (runAxis === down ? lengths[run] : 1);
    const left = Math.min(columns[x], columns[endX]);
    const top = Math.min(rows[y], rows[endY]);
    const stop = Math.min(width, Math.max(left + 1, columns[x], columns[endX]));
    const bottom = Math.min(height, Math.max(top + 1, rows[y], rows[endY]));
    const buffer = buffers[owners[run] < referenceCount ? 0 : 1];
    for (let row = Math.max(0, top); row < bottom; row++)
      for (let column = Math.max(0, left); column < stop; column++)
        buffer[row * width + column] = owners[run] + 1;
  }
}

/** The pixel at each edge between the voxels of an axis. @param {number} start @param {number} step @param {number} count */
function placeEdges(start, step, count) {
  return new Int32Array(count + 1).map((_, edge) => Math.round(start + edge * step));
}

/**
 * The runs that meet the slice on show, those of smaller objects last: all of them, the first of
 * each object, and those on each line of voxels.
 * @param {Viewer} viewer @param {Objects} objects @param {number} position
 */
function listRuns({ frame, plane, index, space }, objects, position) {
  const { starts, lengths, owners, runAxis } = objects;
  return frame.keep(`runs ${position}`, [objects, plane, index], () => {
    const found = [];
    for (let run = 0; run < lengths.length; run++) {
      const gap = index - starts[3 * run + plane.normal];
      if (gap >= 0 && gap < (runAxis === plane.normal ? lengths[run] : 1)) found.push(run);
    }
    const all = new Int32Array(found);
    const across = runAxis === plane.down ? plane.right : plane.down;
    /** @type {number[][]} */
    const lines = Array.from({ length: space.shape[across] }, () => []);
    for (const run of found) lines[starts[3 * run + across]].push(run);
    return {
      all,
      firsts: all.filter((run, k) => !k || owners[run] !== owners[all[k - 1]]),
      byLine: lines.map((runs) => new Int32Array(runs)),
    };
  });
}
