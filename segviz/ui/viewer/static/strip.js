/** The error on each slice, as a strip to jump by. */

/** @import {Viewer} from "./viewer.js" */
import { createButton, getContext, createElement, fitCanvas, setText } from "./dom.js";

const ERRORS = ["MISSED", "SPURIOUS", "CONFUSED"];

export class Strip {
  canvas = createElement("canvas", "strip-canvas", {
    tabIndex: 0,
    role: "slider",
    ariaLabel: "Slice",
    ariaValueMin: "0",
  });
  caption = createElement("span", "slice");

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    const worst = createButton("Worst slice", "Go to the slice with the most errors (W)", () =>
      viewer.showWorstSlice(),
    );
    this.canvas.title = "The bars count the wrong voxels per slice. Click or drag to go to one.";
    this.root = createElement("div", "strip", {}, this.caption, this.canvas, worst);
    this.canvas.onpointerdown = this.canvas.onpointermove = (event) => {
      if (!event.buttons) return;
      this.canvas.setPointerCapture(event.pointerId);
      const share = event.offsetX / this.canvas.clientWidth;
      viewer.showSlice(Math.floor(share * viewer.space.shape[viewer.plane.normal]));
    };
  }

  update() {
    const { space, plane, index, errorPicture, isIn3d } = this.viewer;
    this.root.hidden = !space.isVolume || isIn3d;
    if (this.root.hidden) return;
    const slices = space.shape[plane.normal];
    setText(this.caption, `Slice ${index} of 0–${slices - 1}`);
    Object.assign(this.canvas, { ariaValueNow: String(index), ariaValueMax: String(slices - 1) });
    const ratio = fitCanvas(this.canvas);
    const { width, height } = this.canvas;
    const context = getContext(this.canvas);
    const pitch = width / slices;
    const bar = Math.max(ratio, pitch - (pitch > 5 * ratio ? ratio : 0));
    const inputs = [errorPicture, plane, width, height];
    context.drawImage(
      this.viewer.frame.keep("strip", inputs, () => this.#drawBars(pitch, bar, ratio)),
      0,
      0,
    );
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 2 * ratio });
    context.strokeRect(index * pitch, ratio, bar, height - 2 * ratio);
  }

  /** @param {number} pitch @param {number} bar @param {number} ratio */
  #drawBars(pitch, bar, ratio) {
    const { plane, errorPicture, scene } = this.viewer;
    const { width, height } = this.canvas;
    const canvas = createElement("canvas", "", { width, height });
    const context = getContext(canvas);
    context.fillStyle = scene.backdrop;
    context.fillRect(0, 0, width, height);
    if (!errorPicture) return canvas;
    const { origin, shape } = errorPicture.structure;
    context.fillStyle = "#ffffff1c";
    context.fillRect(origin[plane.normal] * pitch, 0, shape[plane.normal] * pitch, height);
    const errors = errorPicture.errors[plane.normal];
    const sums = errors[0].map((_, slice) =>
      errors.reduce((sum, counts) => sum + counts[slice], 0),
    );
    const gain = (height - 3 * ratio) / Math.max(1, ...sums);
    sums.forEach((_, slice) => {
      let base = height;
      for (const [kind, counts] of errors.entries()) {
        const tall = counts[slice] && Math.max(ratio, counts[slice] * gain);
        context.fillStyle = scene.categories[ERRORS[kind]].colour;
        context.fillRect(slice * pitch, (base -= tall), bar, tall);
      }
    });
    return canvas;
  }
}
