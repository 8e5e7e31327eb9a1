/** The image under the overlays. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Section} from "./types.js" */
import { contextOf } from "./dom.js";
import { cut, patchOf } from "./slicing.js";

const NO_IMAGE = "#20242b";
const DIMMING = 0.38;

/** @param {CanvasRenderingContext2D} context @param {Viewer} viewer @param {Camera} camera @param {boolean} isPlain */
export function drawBackdrop(context, viewer, camera, isPlain) {
  const { plane, index, frame, state, space } = viewer;
  const { image } = viewer.store;
  context.fillStyle = viewer.scene.backdrop;
  context.fillRect(0, 0, camera.width, camera.height);
  context.save();
  context.setTransform(camera.dx, 0, 0, camera.dy, camera.x0, camera.y0);
  if (image && state.showsImage) {
    const patch = camera.affordable(patchOf(image, plane));
    const arrived = plane.normal === 0 ? image.sheet(index) : image.arrivals;
    const section = frame.keep("image", [plane, index, arrived, ...Object.values(patch)], () =>
      cut(image, plane, index, patch, Float32Array, NaN),
    );
    const isColour = (isPlain || state.inColour) && image.channels === 3;
    const canvas = frame.keep(`canvas ${isColour}`, [], () => document.createElement("canvas"));
    frame.keep(`windowed ${isColour}`, [section, ...state.window], () =>
      paintWindowed(canvas, section, image.channels, isColour, state.window),
    );
    context.imageSmoothingEnabled = state.smoothsImage || camera.voxelSize < 1;
    if (!isPlain && state.dimsImage)
      context.globalAlpha = 1 - DIMMING * Math.min(1, viewer.strength);
    context.drawImage(
      canvas,
      patch.x,
      patch.y,
      patch.width * patch.step,
      patch.height * patch.step,
    );
  } else {
    context.fillStyle = NO_IMAGE;
    context.fillRect(0, 0, space.shape[plane.right], space.shape[plane.down]);
  }
  context.restore();
}

/** @param {HTMLCanvasElement} canvas @param {Section} section @param {number} channels @param {boolean} isColour @param {number[]} window */
function paintWindowed(canvas, { data, width, height }, channels, isColour, [level, span]) {
  const pixels = new ImageData(width, height);
  const bytes = pixels.data;
  const [low, gain] = [level - span / 2, 255 / span];
  // Without colour, green stands for the picture, as in viz/backdrop.py.
  const [red, green, blue] = isColour ? [0, 1, 2] : Array(3).fill(channels === 3 ? 1 : 0);
  for (let source = 0, target = 0; target < bytes.length; source += channels, target += 4) {
    bytes[target] = (data[source + red] - low) * gain;
    bytes[target + 1] = (data[source + green] - low) * gain;
    bytes[target + 2] = (data[source + blue] - low) * gain;
    bytes[target + 3] = 255;
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  contextOf(canvas).putImageData(pixels, 0, 0);
}
