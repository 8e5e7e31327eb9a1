/** Orientation letters, the scale bar, colour bars, and the mark on what was flown to. */

/** @import {Camera} from "./camera.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Viewer} from "./viewer.js" */
import { roundBelow, formatShort } from "./numbers.js";

/** White text that can be read on any picture. @param {CanvasRenderingContext2D} context @param {string} text @param {number} x @param {number} y @param {number} ratio @param {CanvasTextAlign} [textAlign] */
export function writeLabel(context, text, x, y, ratio, textAlign = "center") {
  context.save();
  Object.assign(context, {
    font: `600 ${12 * ratio}px system-ui, sans-serif`,
    textAlign,
    textBaseline: "middle",
    lineJoin: "round",
    lineWidth: 3 * ratio,
    strokeStyle: "#000b",
    fillStyle: "#fff",
  });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Camera | Projection} camera @param {string} unit */
export function annotate(context, { width, height, scale, ratio, letters }, unit) {
  const margin = 11 * ratio;
  for (const { letter, x, y } of letters) {
    const reach = Math.min((width / 2 - margin) / Math.abs(x), (height / 2 - margin) / Math.abs(y));
    writeLabel(context, letter, width / 2 + reach * x, height / 2 + reach * y, ratio);
  }
  const length = roundBelow(width / 5 / scale);
  Object.assign(context, { lineWidth: 3 * ratio, strokeStyle: "#000b", fillStyle: "#fff" });
  context.strokeRect(margin, height - margin, length * scale, 2 * ratio);
  context.fillRect(margin, height - margin, length * scale, 2 * ratio);
  const text = `${formatShort(length)} ${unit}`;
  writeLabel(context, text, margin, height - 2 * margin + ratio, ratio, "left");
}

/**
 * Ramps of colours from 0 to a top value, one above the other, in the lower right corner.
 * @param {CanvasRenderingContext2D} context @param {Camera | Projection} camera
 * @param {number[][][]} ramps @param {string} top @param {number} lift CSS pixels above the edge
 * @param {number} [marked] the share of the ramp at which a tick stands
 */
export function drawColourBar(context, { width, height, ratio }, ramps, top, lift, marked) {
  context.save();
  context.font = "12px system-ui, sans-serif";
  const length = 122 + context.measureText(top).width;
  context.setTransform(
    ratio,
    0,
    0,
    ratio,
    width - (length + 6) * ratio,
    height - (20 + lift) * ratio,
  );
  Object.assign(context, { fillStyle: "#000b" }).fillRect(0, 0, length, 20);
  ramps.forEach((ramp, row) => {
    const gradient = context.createLinearGradient(16, 0, 112, 0);
    ramp.forEach((rgb, stop) => gradient.addColorStop(stop / (ramp.length - 1), `rgb(${rgb})`));
    const tall = 10 / ramps.length;
    Object.assign(context, { fillStyle: gradient }).fillRect(16, 5 + row * tall, 96, tall);
  });
  context.fillStyle = "#fff";
  if (marked !== undefined) context.fillRect(15 + 96 * marked, 2, 2, 16);
  context.fillText("0", 5, 14.5);
  context.fillText(top, 117, 14.5);
  context.restore();
}

/** A frame around a region, dots along a branch, or a line between the two Hausdorff points. @param {CanvasRenderingContext2D} context @param {Camera | Projection} camera @param {Viewer} viewer */
export function markFocus(context, camera, { state, plane, index, space, isIn3d }) {
  if (!state.focus) return;
  const { target, ruler, trace } = state.focus;
  const { ratio } = camera;
  /** @param {number} start @param {number} end on the axis across the slices */
  const isHere = (start, end) => isIn3d || !space.isVolume || (start <= index && index < end);
  context.save();
  Object.assign(context, {
    strokeStyle: "#fff",
    fillStyle: "#fff",
    lineWidth: 1.5 * ratio,
    shadowColor: "#000",
    shadowBlur: 3,
  });
  context.setLineDash([5 * ratio, 4 * ratio]);
  const first = target.origin[plane.normal];
  if (ruler) {
    const [from, to] = ruler.ends.map((end) => camera.project(end).slice(0, 2));
    context.stroke(new Path2D(`M${from} L${to}`));
    context.setLineDash([]);
    [from, to].forEach(([x, y], end) => {
      const corner = ruler.ends[end][plane.normal];
      context.beginPath();
      context.arc(x, y, 4 * ratio, 0, 2 * Math.PI);
      context[isHere(corner - 1, corner + 1) ? "fill" : "stroke"](); // hollow on another slice
    });
    const [x, y] = [0, 1].map((axis) => (from[axis] + to[axis]) / 2);
    writeLabel(context, `HD ${ruler.text}`, x + 8 * ratio, y - 12 * ratio, ratio, "left");
  } else if (trace) {
    const dots = new Path2D();
    for (const voxel of trace) {
      const [x, y] = camera.project(voxel.map((index) => index + 0.5));
      dots.rect(x - ratio, y - ratio, 2 * ratio, 2 * ratio);
    }
    context.fill(dots);
  } else if (isHere(first, first + target.shape[plane.normal])) {
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((k) =>
      camera.project(
        target.origin.map(
          (start, axis) => start + ((k >> axis) & 1 ? target.shape[axis] + 1.5 : -1.5),
        ),
      ),
    );
    const [[x, right], [y, bottom]] = [0, 1].map((axis) => {
      const ends = corners.map((corner) => corner[axis]);
      return [Math.min(...ends), Math.max(...ends)];
    });
    context.strokeRect(x, y, right - x, bottom - y);
  }
  context.restore();
}
