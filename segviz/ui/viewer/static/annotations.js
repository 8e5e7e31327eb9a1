/** Orientation letters, the scale bar, and the mark on what was flown to. */

/** @import {Camera} from "./camera.js" */
/** @import {Plane} from "./types.js" */
/** @import {Viewer} from "./viewer.js" */
import { roundBelow, formatShort } from "./numbers.js";

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Plane} plane @param {string} unit */
export function annotate(context, { width, height, scale, ratio }, plane, unit) {
  context.save();
  Object.assign(context, {
    font: `600 ${12 * ratio}px system-ui, sans-serif`,
    textAlign: "center",
    textBaseline: "middle",
    lineJoin: "round",
    lineWidth: 3 * ratio,
    strokeStyle: "#000b",
    fillStyle: "#fff",
  });
  /** @param {string} text @param {number} x @param {number} y */
  const write = (text, x, y) => {
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  };
  const inset = 11 * ratio;
  const edges = [
    [width / 2, inset],
    [width - inset, height / 2],
    [width / 2, height - inset],
    [inset, height / 2],
  ];
  [...plane.letters].forEach((letter, edge) => write(letter, edges[edge][0], edges[edge][1]));

  const length = roundBelow(width / 5 / scale);
  context.strokeRect(inset, height - inset, length * scale, 2 * ratio);
  context.fillRect(inset, height - inset, length * scale, 2 * ratio);
  context.textAlign = "left";
  write(`${formatShort(length)} ${unit}`, inset, height - 2 * inset + ratio);
  context.restore();
}

/** A box around a region, or a line between the two Hausdorff points. @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Viewer} viewer */
export function markFocus(context, { x0, y0, dx, dy, ratio }, { state, plane, index, space }) {
  if (!state.focus) return;
  const { target, ruler } = state.focus;
  /** @param {number[]} place @returns {[number, number]} */
  const onScreen = (place) => [x0 + place[plane.right] * dx, y0 + place[plane.down] * dy];
  context.save();
  Object.assign(context, {
    strokeStyle: "#fff",
    fillStyle: "#fff",
    lineWidth: 1.5 * ratio,
    shadowColor: "#000",
    shadowBlur: 3,
  });
  context.setLineDash([5 * ratio, 4 * ratio]);
  if (ruler) {
    const [from, to] = ruler.ends.map(onScreen);
    context.stroke(new Path2D(`M${from} L${to}`));
    context.setLineDash([]);
    for (const end of ruler.ends) {
      context.beginPath();
      context.arc(...onScreen(end), 4 * ratio, 0, 2 * Math.PI);
      // An end on another slice is hollow.
      const isHere = !space.isVolume || Math.abs(end[plane.normal] - index - 0.5) <= 0.5;
      context[isHere ? "fill" : "stroke"]();
    }
    context.font = `600 ${13 * ratio}px system-ui, sans-serif`;
    context.fillText(
      `HD ${ruler.text}`,
      (from[0] + to[0]) / 2 + 8 * ratio,
      (from[1] + to[1]) / 2 - 8 * ratio,
    );
  } else if (
    index >= target.origin[plane.normal] &&
    index < target.origin[plane.normal] + target.shape[plane.normal]
  ) {
    const [x, y] = onScreen(target.origin.map((start) => start - 1.5));
    context.strokeRect(
      x,
      y,
      (target.shape[plane.right] + 3) * dx,
      (target.shape[plane.down] + 3) * dy,
    );
  }
  context.restore();
}
