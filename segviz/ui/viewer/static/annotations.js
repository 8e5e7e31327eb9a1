/** Orientation letters and the scale bar. */

/** @import {Camera} from "./camera.js" */
/** @import {Plane} from "./types.js" */
import { roundBelow, short } from "./numbers.js";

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
  write(`${short(length)} ${unit}`, inset, height - 2 * inset + ratio);
  context.restore();
}
