/** A score against tau, drawn over its panel. A click picks a tau. */

/** @import {TauStop} from "./types.js" */
/** @import {Viewer} from "./viewer.js" */
import { getContext, createElement, fitCanvas } from "./dom.js";
import { roundBelow, formatShort } from "./numbers.js";

const MARGIN = { left: 46, right: 22, top: 44, bottom: 48 };
const INK = "#c9d1db";

export class Curve {
  canvas = createElement("canvas", "curve", { role: "img" });
  /** @type {?TauStop} */
  #hovered = null;
  /** The top of the scale. A length may exceed 1. */
  #top = 1;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @param {?MouseEvent} event */
    const hover = (event) => {
      this.#hovered = event && this.#findNearest(event.offsetX);
      this.draw();
    };
    this.canvas.onpointermove = hover;
    this.canvas.onpointerleave = () => hover(null);
    this.canvas.onclick = (event) => {
      const stop = this.#findNearest(event.offsetX);
      if (stop) viewer.setTau(stop.tau, { isFinal: true });
    };
  }

  get #stops() {
    return this.viewer.tauControls.stops;
  }

  /** A square-root axis leaves room for the small tolerances that people choose. @param {number} tau */
  #toX(tau) {
    const largest = this.#stops[this.#stops.length - 1].tau;
    return (
      MARGIN.left +
      Math.sqrt(tau / largest) * (this.canvas.clientWidth - MARGIN.left - MARGIN.right)
    );
  }

  /** @param {?number} score */
  #toY(score) {
    return (
      MARGIN.top +
      (1 - (score ?? 0) / this.#top) * (this.canvas.clientHeight - MARGIN.top - MARGIN.bottom)
    );
  }

  /** @param {number} x */
  #findNearest(x) {
    const measureGap = (/** @type {TauStop} */ stop) => Math.abs(this.#toX(stop.tau) - x);
    return this.#stops.length
      ? this.#stops.reduce((a, b) => (measureGap(b) < measureGap(a) ? b : a))
      : null;
  }

  draw() {
    const { scene, state, space } = this.viewer;
    const stops = this.#stops;
    const ratio = fitCanvas(this.canvas);
    const context = getContext(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.fillStyle = scene.backdrop;
    context.fillRect(0, 0, width, height);
    if (!stops.length) return;
    const highest = Math.max(1, ...stops.map(({ score }) => score ?? 0));
    const step = 5 * 10 ** Math.floor(Math.log10(highest) - 1); // so that the ticks are round
    this.#top = step * Math.ceil(highest / step);
    Object.assign(context, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    this.#drawAxes(context, width);

    const { colour } = scene.categories.AGREED;
    context.beginPath();
    stops.forEach(({ tau, score }, i) => {
      if (i) context.lineTo(this.#toX(tau), this.#toY(stops[i - 1].score));
      context.lineTo(this.#toX(tau), this.#toY(score));
    });
    Object.assign(context, {
      strokeStyle: colour,
      lineWidth: 2,
      fillStyle: "#fff",
      textAlign: "left",
    });
    context.stroke();

    const marked = this.#hovered ?? stops.find(({ tau }) => tau === state.tau);
    const text =
      marked && `${marked.headline.value} at tau ${formatShort(marked.tau)} ${space.unit}`;
    context.font = "600 14px system-ui, sans-serif";
    context.fillText(
      text ?? `${this.viewer.tauControls.curveTitle}: click to choose`,
      MARGIN.left,
      MARGIN.top / 2,
      width - 2 * MARGIN.left,
    );
    if (!marked) return;
    context.beginPath();
    context.arc(this.#toX(marked.tau), this.#toY(marked.score), 5, 0, 2 * Math.PI);
    context.fill();
  }

  /** @param {CanvasRenderingContext2D} context @param {number} width */
  #drawAxes(context, width) {
    /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} textAlign */
    const write = (text, x, y, textAlign) =>
      Object.assign(context, { fillStyle: INK, textAlign }).fillText(text, x, y);
    /** @param {[number, number, number, number]} box */
    const rule = (...box) => Object.assign(context, { fillStyle: "#ffffff22" }).fillRect(...box);
    for (const score of [0, 0.2, 0.4, 0.6, 0.8, 1].map((share) => share * this.#top)) {
      rule(MARGIN.left, this.#toY(score), width - MARGIN.left - MARGIN.right, 1);
      write(
        this.#top < 10 ? score.toFixed(1) : formatShort(score),
        MARGIN.left - 8,
        this.#toY(score),
        "right",
      );
    }
    const ticks = [0];
    for (
      let tau = roundBelow(this.#stops[this.#stops.length - 1].tau);
      this.#toX(tau) > MARGIN.left + 30;
    ) {
      if (ticks.length === 1 || this.#toX(ticks[ticks.length - 1]) - this.#toX(tau) > 22)
        ticks.push(tau);
      tau = roundBelow(tau * 0.9);
    }
    for (const tau of ticks) {
      rule(this.#toX(tau), this.#toY(this.#top), 1, this.#toY(0) - this.#toY(this.#top));
      write(formatShort(tau), this.#toX(tau), this.#toY(0) + 14, "center");
    }
    write(
      `tau (${this.viewer.space.unit})`,
      (MARGIN.left + width) / 2,
      this.#toY(0) + 33,
      "center",
    );
  }
}
