/** The controls for a map's threshold: a slider over Python's stops, and a field for any value. */
/** @import {Viewer} from "./viewer.js" */
import { createElement, refuse, setValue } from "./dom.js";
import { insist } from "./insist.js";
import { parseNumber } from "./numbers.js";

export class ThresholdControls {
  slider = createElement("input", "threshold-slider", {
    type: "range",
    ariaLabel: "threshold slider",
  });
  field = createElement("input", "number", { type: "text", ariaLabel: "threshold" });
  root = createElement("div", "field", {}, "Threshold", this.slider, this.field);

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.field.classList.add("sv-fraction-field");
    const readSlider = () =>
      viewer.store.thresholdStops?.stops[this.slider.valueAsNumber].threshold ?? 0.5;
    this.slider.oninput = () => viewer.change({ threshold: readSlider() });
    this.slider.onchange = () => this.#settle(readSlider());
    this.field.onchange = () => {
      const typed = this.field.value;
      const [above, below = 1, ...rest] = typed.split("/").map(parseNumber);
      if (above / below >= 0 && above / below <= 1 && !rest.length)
        this.#settle(Number((above / below).toFixed(12)));
      else refuse(this.field, `A threshold lies from 0 to 1, as 0.5 or 128/255, not “${typed}”.`);
      this.field.blur();
      this.update();
    };
  }

  update() {
    const { scene, state, store } = this.viewer;
    this.root.hidden = !scene.map || Boolean(scene.lesson || scene.isThresholdFixed);
    if (!scene.map) return;
    const stops = store.thresholdStops?.stops ?? [];
    const stop = stops.findLastIndex(({ threshold }) => threshold <= state.threshold);
    const text =
      stops[stop]?.threshold === state.threshold ? stops[stop].text : `${state.threshold}`;
    this.root.title = scene.map.isSoftmax ? "At 0.5, each voxel gets its likeliest class" : "";
    Object.assign(this.slider, {
      disabled: !stops.length,
      max: stops.length - 1,
      ariaValueText: text,
    });
    setValue(this.slider, String(stop));
    setValue(this.field, text);
  }

  /** @param {number} threshold */
  #settle(threshold) {
    const { viewer } = this;
    viewer.change({ threshold });
    insist(
      () => viewer.report("threshold", { value: threshold }),
      () =>
        viewer.root.dataset.ahead !== "true" ||
        viewer.state.threshold !== threshold ||
        !viewer.root.isConnected,
    );
  }
}
