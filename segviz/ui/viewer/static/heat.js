/** A probability map as a heat layer, with the reference's outline. */
/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Overlap} from "./types.js" */
import { drawColourBar } from "./annotations.js";
import { blendColours, parseColour, packColour } from "./overlay.js";

/**
 * @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer
 * @param {Camera} camera @param {Overlap} overlap @param {boolean} isCut to show only what is above the threshold
 */
export function drawHeat(context, overlay, viewer, camera, overlap, isCut) {
  const { scene, state, store, frame, strength } = viewer;
  const section = frame.cutRanks(camera);
  if (!scene.map || !store.thresholdStops || !section) return;
  const { stops, peaks } = store.thresholdStops;
  const ramp = scene.map.colours.map(parseColour);
  const shares = [...stops.map(({ threshold }) => threshold), 1];
  const colours = frame.keep(`heat ${isCut}`, [stops, strength], () =>
    shares.map((share) =>
      packColour(
        blendColours(ramp, share),
        strength * (isCut ? 0.55 + 0.25 * share : 0.85 * Math.sqrt(share)),
      ),
    ),
  );
  if (viewer.isShown("HEAT")) {
    const ranks = Uint32Array.from(shares, (share, rank) =>
      !isCut || share > state.threshold ? rank : 0,
    );
    overlay.fillCodes(section, camera, ranks);
    overlay.drawOn(context, (rank) => rank && colours[rank]);
    overlay.clear(camera);
  }
  if (viewer.isShown("REFERENCE")) {
    overlay.fillCodes(
      frame.cutCodes(overlap),
      camera,
      Uint32Array.from(frame.tabulateMembership(0)),
    );
    // Around thin structures a bold outline would hide the map.
    const isFine = camera.voxelSize < 1.5 * camera.ratio && !scene.map.isAttention;
    overlay.outline(Math.round(camera.ratio * (isFine ? 1 : 2)));
    const colour = packColour(
      parseColour(scene.categories.REFERENCE.colour),
      Math.min(1, strength) * (isFine ? 0.45 : 1),
    );
    overlay.drawOn(context, (isEdge) => isEdge && colour);
  }
  if (isCut) for (const peak of peaks) markPeak(context, viewer, camera, peak);
  drawColourBar(context, camera, [ramp], "1", 6, state.threshold);
}

/** @param {CanvasRenderingContext2D} context @param {Viewer} viewer @param {Camera} camera @param {number[]} peak */
function markPeak(context, { plane, index }, { x0, y0, dx, dy, ratio }, peak) {
  if (peak[plane.normal] !== index) return;
  const [x, y] = [x0 + (peak[plane.right] + 0.5) * dx, y0 + (peak[plane.down] + 0.5) * dy];
  const arm = 7 * ratio;
  const cross = new Path2D(`M${x - arm},${y} h${2 * arm} M${x},${y - arm} v${2 * arm}`);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 4 * ratio }).stroke(cross);
  Object.assign(context, { strokeStyle: "#000", lineWidth: 2 * ratio }).stroke(cross);
}
