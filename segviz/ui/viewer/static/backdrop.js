/** The image under the overlays. */

/** @import {Camera} from "./camera.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Section} from "./types.js" */
import { getContext } from "./dom.js";
import { cut, makePatch } from "./slicing.js";

const NO_IMAGE = "#20242b";
const DIMMING = 0.38;
const DIMMING_UNDER_LINES = 0.4;

/** Scaled once for all panels. @param {Viewer} viewer @param {Camera} camera */
export function getBackdrop(viewer, camera) {
  const canvas = viewer.frame.keep("backdrop canvas", [], () => document.createElement("canvas"));
  return viewer.frame.keep("backdrop", [viewer.edition], () => {
    const { width, height } = camera;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    drawBackdrop(getContext(canvas), viewer, camera);
    return canvas;
  });
}

/** @param {CanvasRenderingContext2D} context @param {Viewer} viewer @param {Camera} camera */
export function drawBackdrop(context, viewer, camera) {
  const { plane, index, frame, state, space } = viewer;
  const isPlain = state.mode === "plain";
  const { image } = viewer.store;
  context.fillStyle = viewer.scene.backdrop;
  context.fillRect(0, 0, camera.width, camera.height);
  context.save();
  context.setTransform(camera.dx, 0, 0, camera.dy, camera.x0, camera.y0);
  if (image && state.showsImage) {
    const patch = camera.makeAffordable(makePatch(image, plane), 1, 0);
    const arrived = plane.normal === 0 ? image.getSheet(index) : image.arrivals;
    const section = frame.keep(
      `image ${camera.name}`,
      [plane, index, arrived, ...Object.values(patch)],
      () => cut(image, plane, index, patch, Float32Array, NaN),
    );
    const isColour = (isPlain || state.inColour) && image.channels === 3;
    const canvas = frame.keep(`canvas ${camera.name} ${isColour}`, [], () =>
      document.createElement("canvas"),
    );
    frame.keep(`windowed ${camera.name} ${isColour}`, [section, ...state.window], () =>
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

/** Thin lines need a darker ground than filled areas do. @param {CanvasRenderingContext2D} context @param {Viewer} viewer @param {Camera} camera */
export function dimFurther(context, { state, strength, store }, { width, height }) {
  if (!state.dimsImage || !state.showsImage || !store.image) return;
  context.fillStyle = `rgb(0 0 0 / ${DIMMING_UNDER_LINES * Math.min(1, strength)})`;
  context.fillRect(0, 0, width, height);
}

/** @param {HTMLCanvasElement} canvas @param {Section} section @param {number} channels @param {boolean} isColour @param {number[]} window */
function paintWindowed(canvas, { data, width, height }, channels, isColour, [level, span]) {
  const pixels = new ImageData(width, height);
  const words = new Int32Array(pixels.data.buffer);
  const low = level - span / 2;
  const gain = 255 / span;
  /** @param {number} index */
  const byte = (index) => {
    const value = (data[index] - low) * gain;
    return value > 255 ? 255 : value > 0 ? (value + 0.5) | 0 : 0;
  };
  // Without colour, green stands for the picture, as in viz/backdrop.py.
  for (let i = 0, source = channels === 3 ? 1 : 0; i < words.length; i++, source += channels) {
    const rgb = isColour
      ? byte(source - 1) | (byte(source) << 8) | (byte(source + 1) << 16)
      : byte(source) * 0x010101;
    words[i] = rgb | (255 << 24);
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  getContext(canvas).putImageData(pixels, 0, 0);
}
