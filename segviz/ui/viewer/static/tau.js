/** The controls for tau: a slider over Python's stops, a field for any value, and the curve. */

/** @import {Viewer} from "./viewer.js" */
import { Curve } from "./curve.js";
import { button, element, labelled, setPressed, setText, setValue } from "./dom.js";

export class TauControls {
  slider = element("input", "tau-slider", {
    type: "range",
    min: "0",
    value: "0",
    ariaLabel: "tau slider",
  });
  field = element("input", "number", {
    type: "number",
    min: "0",
    step: "any",
    placeholder: "?",
    ariaLabel: "tau",
  });
  unit = element("span");
  forAll = element("input", "", { type: "checkbox" });

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.curve = new Curve(viewer);
    this.curveButton = button("Curve", "Surface Dice against tau", () =>
      viewer.change({ showsCurve: !viewer.state.showsCurve }),
    );
    this.scope = labelled("tau for all labels", this.forAll);
    this.scope.title = "Use this tau for every label, or only for this one";
    this.root = element("div", "tau", {}, "tau", this.slider, this.field, this.unit);
    this.extras = element("div", "tau-extras", {}, this.scope, this.curveButton);

    const slid = () => viewer.store.ladder?.stops[this.slider.valueAsNumber].tau ?? 0;
    this.slider.oninput = () => viewer.setTau(slid(), { isFinal: false });
    this.slider.onchange = () => viewer.setTau(slid(), { isFinal: true });
    this.field.onchange = () => {
      const tau = this.field.valueAsNumber;
      if (tau >= 0 && Number.isFinite(tau)) viewer.setTau(tau, { isFinal: true });
      else this.field.value = String(viewer.state.tau ?? "");
    };
    this.forAll.onchange = () => {
      viewer.change({ isTauShared: this.forAll.checked });
      if (viewer.state.tau !== null) viewer.setTau(viewer.state.tau, { isFinal: true });
    };
  }

  update() {
    const { state, store, scene, space } = this.viewer;
    const isIdle = state.mode !== "metrics" || !scene.surface.url;
    const stops = store.ladder?.stops ?? [];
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
}
