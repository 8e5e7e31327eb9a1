/** Surface Dice against tau, drawn over the third panel. A click picks a tau. */

/** @import {Stop} from "./types.js" */
/** @import {Viewer} from "./viewer.js" */
import { contextOf, element, fitCanvas } from "./dom.js";
import { roundBelow, short } from "./numbers.js";

const MARGIN = { left: 46, right: 22, top: 44, bottom: 48 };
const INK = "#c9d1db";

export class Curve {
  canvas = element("canvas", "curve", { role: "img", ariaLabel: "Surface Dice against tau" });
  /** @type {?Stop} */
  #hovered = null;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @param {?MouseEvent} event */
    const hover = (event) => {
      this.#hovered = event && this.#nearest(event.offsetX);
      this.draw();
    };
    this.canvas.onpointermove = hover;
    this.canvas.onpointerleave = () => hover(null);
    this.canvas.onclick = (event) => {
      const stop = this.#nearest(event.offsetX);
      if (stop) viewer.setTau(stop.tau, { isFinal: true });
    };
  }

  get #stops() {
    return this.viewer.store.ladder?.stops ?? [];
  }

  /** A square-root axis leaves room for the small tolerances that people choose. @param {number} tau */
  #x(tau) {
    const largest = this.#stops[this.#stops.length - 1].tau;
    return (
      MARGIN.left +
      Math.sqrt(tau / largest) * (this.canvas.clientWidth - MARGIN.left - MARGIN.right)
    );
  }

  /** @param {number} score */
  #y(score) {
    return MARGIN.top + (1 - score) * (this.canvas.clientHeight - MARGIN.top - MARGIN.bottom);
  }

  /** @param {number} x */
  #nearest(x) {
    const gap = (/** @type {Stop} */ stop) => Math.abs(this.#x(stop.tau) - x);
    return this.#stops.length ? this.#stops.reduce((a, b) => (gap(b) < gap(a) ? b : a)) : null;
  }

  draw() {
    const { scene, state, space } = this.viewer;
    const stops = this.#stops;
    const ratio = fitCanvas(this.canvas);
    const context = contextOf(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.fillStyle = scene.backdrop;
    context.fillRect(0, 0, width, height);
    if (!stops.length) return;
    Object.assign(context, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    this.#drawAxes(context, width);

    const { colour } = scene.categories.AGREED;
    context.beginPath();
    stops.forEach(({ tau, score }, i) => {
      if (i) context.lineTo(this.#x(tau), this.#y(stops[i - 1].score));
      context.lineTo(this.#x(tau), this.#y(score));
    });
    Object.assign(context, {
      strokeStyle: colour,
      lineWidth: 2,
      fillStyle: "#fff",
      textAlign: "left",
    });
    context.stroke();

    const marked = this.#hovered ?? stops.find(({ tau }) => tau === state.tau);
    const text = marked && `${marked.headline.value} at tau ${short(marked.tau)} ${space.unit}`;
    context.font = "600 14px system-ui, sans-serif";
    context.fillText(
      text ?? "Surface Dice against tau: click to choose",
      MARGIN.left,
      MARGIN.top / 2,
    );
    if (!marked) return;
    context.beginPath();
    context.arc(this.#x(marked.tau), this.#y(marked.score), 5, 0, 2 * Math.PI);
    context.fill();
  }

  /** @param {CanvasRenderingContext2D} context @param {number} width */
  #drawAxes(context, width) {
    /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} textAlign */
    const write = (text, x, y, textAlign) =>
      Object.assign(context, { fillStyle: INK, textAlign }).fillText(text, x, y);
    /** @param {[number, number, number, number]} box */
    const rule = (...box) => Object.assign(context, { fillStyle: "#ffffff22" }).fillRect(...box);
    for (const score of [0, 0.2, 0.4, 0.6, 0.8, 1]) {
      rule(MARGIN.left, this.#y(score), width - MARGIN.left - MARGIN.right, 1);
      write(score.toFixed(1), MARGIN.left - 8, this.#y(score), "right");
    }
    const ticks = [0];
    for (
      let tau = roundBelow(this.#stops[this.#stops.length - 1].tau);
      this.#x(tau) > MARGIN.left + 30;
    ) {
      if (ticks.length === 1 || this.#x(ticks[ticks.length - 1]) - this.#x(tau) > 22)
        ticks.push(tau);
      tau = roundBelow(tau * 0.9);
    }
    for (const tau of ticks) {
      rule(this.#x(tau), this.#y(1), 1, this.#y(0) - this.#y(1));
      write(short(tau), this.#x(tau), this.#y(0) + 14, "center");
    }
    write(`tau (${this.viewer.space.unit})`, (MARGIN.left + width) / 2, this.#y(0) + 33, "center");
  }
}
