/** The sketchpad's brush. A stroke shows at once, and stays until Python's masks hold it. */
/** @import {Camera} from "./camera.js" */
/** @import {Spot, Viewer} from "./viewer.js" */
import { createButton, createElement, labelControl, setPressed } from "./dom.js";

/** @typedef {{id: number, points: number[][], radius: number, erases: boolean}} Stroke */
const TOOLS = { Paint: "Add to the mask", Erase: "Take from the mask", Pan: "Drag the picture" };

export class Brush {
  tool = "Paint";
  /** @type {Stroke[]} */
  #unconfirmed = [];
  /** @type {?Stroke} */
  #open = null;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    const side = Math.max(...viewer.space.shape);
    this.size = createElement("input", "", {
      type: "range",
      min: "1",
      max: String(Math.ceil(side / 4)),
    });
    this.size.value = String(Math.ceil(side / 16));
    this.buttons = Object.entries(TOOLS).map(([tool, title]) =>
      createButton(tool, title, () => {
        this.tool = tool;
        viewer.change({});
      }),
    );
    this.controls = [
      createElement("div", "group", { role: "group" }, ...this.buttons),
      labelControl("Brush", this.size),
    ];
  }

  get isDrawing() {
    return this.#open !== null;
  }

  /** @param {Spot} spot */
  begin(spot) {
    if (this.tool === "Pan") return;
    const id =
      Math.max(
        this.viewer.scene.sketch?.applied ?? 0,
        ...this.#unconfirmed.map((each) => each.id),
      ) + 1;
    this.#open = {
      id,
      points: [],
      radius: this.size.valueAsNumber / 2,
      erases: this.tool === "Erase",
    };
    this.extend(spot);
  }

  /** @param {Spot} spot */
  extend(spot) {
    // Pixel centres, so that the smallest brush always takes the pixel under it.
    const point = this.viewer.slices.locate(spot).slice(1).map(Math.floor);
    if (this.#open?.points.at(-1)?.join() !== point.join()) this.#open?.points.push(point);
    this.viewer.change({});
  }

  /** @param {boolean} isKept */
  end(isKept) {
    if (this.#open && isKept) {
      this.#unconfirmed.push(this.#open);
      this.viewer.report("strokes", this.#unconfirmed);
    }
    this.#open = null;
    this.viewer.change({});
  }

  update() {
    const { scene, store } = this.viewer;
    for (const each of this.buttons) setPressed(each, each.textContent === this.tool);
    if (!store.pending)
      this.#unconfirmed = this.#unconfirmed.filter(({ id }) => id > (scene.sketch?.applied ?? 0));
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera */
  draw(context, { x0, y0, dx, dy }) {
    const { categories, sketch } = this.viewer.scene;
    context.save();
    context.setTransform(dx, 0, 0, dy, x0 + dx / 2, y0 + dy / 2);
    for (const { points, radius, erases } of [
      ...this.#unconfirmed,
      ...(this.#open ? [this.#open] : []),
    ]) {
      const strokeStyle = erases
        ? "#000"
        : categories[sketch?.side ? "PREDICTION" : "REFERENCE"].colour;
      Object.assign(context, {
        strokeStyle,
        globalAlpha: 0.7,
        lineWidth: 2 * radius,
        lineCap: "round",
        lineJoin: "round",
      });
      context.stroke(
        new Path2D(`M${points.map(([row, column]) => `${column},${row}`).join(" L")} h0.001`),
      );
    }
    context.restore();
  }
}
