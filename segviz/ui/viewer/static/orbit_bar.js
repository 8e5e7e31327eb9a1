/** The controls under the 3D view, where the strip of slices otherwise stands. */

/** @import {Viewer} from "./viewer.js" */
import {
  createButton,
  createElement,
  createGroup,
  labelControl,
  setPressed,
  setValue,
} from "./dom.js";

/** Each side's name, anatomical name, azimuth and elevation. @type {[string, string, number, number][]} */
const SIDES = [
  ["Front", "anterior", 0, 0],
  ["Back", "posterior", 180, 0],
  ["Right", "the patient's right", 270, 0],
  ["Left", "the patient's left", 90, 0],
  ["Top", "superior", 0, 90],
  ["Bottom", "inferior", 0, -90],
];
const RIGHT_PARTS = /^AGREED$|_(COVERED|WITHIN)$/;

export class OrbitBar {
  cut = createElement("input", "cut-slider", { type: "range", min: "0", max: "1", step: "0.005" });

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    const isAnatomical = Boolean(viewer.space.planes[0].letters);
    this.sides = SIDES.map(([name, anatomical, azimuth, elevation], place) =>
      createButton(
        // Without a patient, left and right are those of the picture from the front.
        isAnatomical || place >> 1 !== 1 ? name : SIDES[place ^ 1][0],
        isAnatomical ? `Look from ${anatomical}` : "Look from this side",
        () => viewer.orbit.glideTo({ azimuth, elevation }),
      ),
    );
    this.errors = createButton(
      "Errors only",
      "Hide what agrees, to see the errors inside (E)",
      () => this.toggleErrorsOnly(),
    );
    this.distance = createButton(
      "Colour by distance",
      "Colour the surfaces by how far they lie from each other, in place of tau",
      () => viewer.change({ showsDistance: !viewer.state.showsDistance }),
    );
    this.cut.oninput = () => viewer.change({ cut: this.cut.valueAsNumber });
    const cut = labelControl("Cut away the front", this.cut);
    cut.title = "Slide to look inside (PgUp, PgDn)";
    const spacer = createElement("span", "spacer");
    const controls = [createGroup(...this.sides), this.errors, cut, spacer, this.distance];
    this.root = createElement("div", "orbit-bar", {}, ...controls);
  }

  get #rightParts() {
    return Object.keys(this.viewer.codes).filter((name) => RIGHT_PARTS.test(name));
  }

  get #showsErrorsOnly() {
    return !this.#rightParts.some((name) => this.viewer.isShown(name));
  }

  toggleErrorsOnly() {
    const method = this.#showsErrorsOnly ? "delete" : "add";
    for (const name of this.#rightParts) this.viewer.hidden[method](name);
    this.viewer.change({});
  }

  update() {
    const { state, scene, isIn3d } = this.viewer;
    this.root.hidden = !isIn3d;
    if (!isIn3d) return;
    SIDES.forEach(([, , azimuth, elevation], place) =>
      setPressed(
        this.sides[place],
        state.turn.elevation === elevation && (state.turn.azimuth - azimuth) % 360 === 0,
      ),
    );
    setPressed(this.errors, this.#showsErrorsOnly);
    setPressed(this.distance, state.showsDistance);
    this.distance.hidden =
      state.mode !== "metrics" || !scene.panels.some(({ evidence }) => evidence === "surfaces");
    setValue(this.cut, String(state.cut));
  }
}
