/** The controls for tau: a slider over Python's stops, a field for any value, and the curve. */

/** @import {Panel} from "./panel.js" */
/** @import {Viewer} from "./viewer.js" */
import { Curve } from "./curve.js";
import {
  createButton,
  createElement,
  labelControl,
  refuse,
  setPressed,
  setText,
  setValue,
} from "./dom.js";
import { parseNumber } from "./numbers.js";

export class TauControls {
  slider = createElement("input", "tau-slider", {
    type: "range",
    min: "0",
    value: "0",
    ariaLabel: "tau slider",
  });
  field = createElement("input", "number", {
    type: "text",
    inputMode: "decimal",
    placeholder: "?",
    ariaLabel: "tau",
  });
  unit = createElement("span");
  forAll = createElement("input", "", { type: "checkbox" });

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.curve = new Curve(viewer);
    this.curveButton = createButton("Curve", "", () =>
      viewer.change({ showsCurve: !viewer.state.showsCurve }),
    );
    this.scope = labelControl("tau for all labels", this.forAll);
    this.scope.title = "Use this tau for every label, or only for this one";
    this.root = createElement("div", "tau", {}, "tau", this.slider, this.field, this.unit);
    this.extras = createElement("div", "tau-extras", {}, this.scope, this.curveButton);

    const readSlider = () => this.stops[this.slider.valueAsNumber]?.tau ?? 0;
    this.slider.oninput = () => viewer.setTau(readSlider(), { isFinal: false });
    this.slider.onchange = () => viewer.setTau(readSlider(), { isFinal: true });
    this.field.onchange = () => {
      const tau = parseNumber(this.field.value);
      if (tau >= 0) viewer.setTau(tau, { isFinal: true });
      else refuse(this.field, `tau is a number from 0 up, such as 1.5, not “${this.field.value}”.`);
      this.field.value = String(viewer.state.tau ?? "");
    };
    // In a cohort's row, the keys are needed for the verdict.
    this.field.onkeydown = ({ key }) => {
      if (key === "Enter" && viewer.scene.row) this.field.blur();
    };
    this.forAll.onchange = () => {
      viewer.change({ isTauShared: this.forAll.checked });
      if (viewer.state.tau !== null) viewer.setTau(viewer.state.tau, { isFinal: true });
    };
  }

  /** The controls stand in the first panel that follows tau. */
  get position() {
    return this.viewer.scene.panels.findIndex(({ followsTau }) => followsTau);
  }

  get stops() {
    return this.viewer.store.getTauStops(this.position);
  }

  get curveTitle() {
    return `${this.viewer.scene.panels[this.position].headline.title} against tau`;
  }

  update() {
    const { state, scene, space, panels } = this.viewer;
    const { position, stops } = this;
    const isIdle = state.mode !== "metrics" || !scene.panels[position]?.tauStopsUrl;
    if (!isIdle) this.#moveInto(panels[position]);
    this.root.hidden = this.extras.hidden = isIdle;
    this.root.classList.toggle("sv-asking", state.tau === null);
    const isFixed = Boolean(scene.lesson || scene.isTauFixed);
    this.slider.hidden = this.field.disabled = isFixed;
    this.extras.hidden ||= isFixed;
    this.slider.disabled = !stops.length;
    this.slider.max = String(Math.max(1, stops.length - 1));
    setValue(this.slider, String(stops.findLastIndex(({ tau }) => tau <= (state.tau ?? 0))));
    this.slider.ariaValueText = state.tau === null ? "not chosen" : `${state.tau} ${space.unit}`;
    setValue(this.field, String(state.tau ?? ""));
    setText(this.unit, space.unit);
    this.scope.hidden = !scene.labels;
    this.forAll.checked = state.isTauShared;
    this.curveButton.hidden = state.tau === null;
    setPressed(this.curveButton, state.showsCurve);
    this.curve.canvas.hidden = isIdle || !(state.showsCurve || state.tau === null);
    if (!this.curve.canvas.hidden) this.curve.draw();
  }

  /** @param {Panel} panel */
  #moveInto(panel) {
    this.curveButton.title = this.curve.canvas.ariaLabel = this.curveTitle;
    if (panel.heading.contains(this.root)) return;
    panel.heading.append(this.root);
    panel.stage.append(this.curve.canvas, this.extras);
  }
}
