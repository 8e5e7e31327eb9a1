/** Moving about in a slice. `OrbitNavigator` does the same for the 3D view. */

/** @import {Panel} from "./panel.js" */
/** @import {Spot, Viewer} from "./viewer.js" */
/** @import {Focus} from "./state.js" */
import { Camera, frameExtent } from "./camera.js";
import { clamp } from "./numbers.js";
import { describeObject, findObjectsAt, readStop } from "./objects.js";
import { describePlace, findLabelsAt } from "./readout.js";

const MOST_PIXELS_PER_VOXEL = 160;

export class SliceNavigator {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  makeCamera() {
    const { space, plane, canvas } = this.viewer;
    const { width, height } = canvas;
    const { clientWidth } = this.viewer.panelSize;
    const ratio = Math.round((100 * width) / (clientWidth || width)) / 100;
    return new Camera(space, plane, this.#chooseView(), width, height, ratio);
  }

  /** The place under a spot, in voxels on all three axes. @param {Spot} spot */
  locate({ x, y }) {
    const { state, plane } = this.viewer;
    const camera = this.makeCamera();
    const [right, down] = camera.toSlice(x * camera.ratio, y * camera.ratio);
    return state.position.with(plane.right, right).with(plane.down, down);
  }

  /** @param {number} x @param {number} y @param {boolean} isSecondary with Shift or the right button */
  drag(x, y, isSecondary) {
    if (!isSecondary) return this.panBy(x, y);
    const [level, width] = this.viewer.state.window;
    this.viewer.setWindow([level + (y * width) / 300, width * Math.exp(x / 200)]);
  }

  /** @param {number} x @param {number} y */
  panBy(x, y) {
    const { zoom, centre } = this.#chooseView();
    const [from, to] = [this.locate({ x: 0, y: 0 }), this.locate({ x, y })];
    this.#look(
      zoom,
      centre.map((value, axis) => value + from[axis] - to[axis]),
    );
  }

  /** @param {number} factor @param {Spot} [spot] stays where it is */
  zoomBy(factor, spot) {
    const { zoom, centre } = this.#chooseView();
    const { normal } = this.viewer.plane;
    const most = Math.max(1, (zoom * MOST_PIXELS_PER_VOXEL) / this.makeCamera().voxelSize);
    const next = clamp(zoom * factor, 0.5, most);
    const fixed = spot ? this.locate(spot) : centre;
    const moved = centre.map((value, axis) => fixed[axis] + ((value - fixed[axis]) * zoom) / next);
    this.#look(next, moved.with(normal, centre[normal]));
  }

  fit() {
    const { space, state } = this.viewer;
    const whole = { zoom: 1, centre: space.shape.map((length) => length / 2) };
    this.viewer.change({ view: state.view ? null : whole, focus: null });
  }

  /** Send the other planes through the place that was clicked. @param {Spot} spot @param {Panel} panel */
  click(spot, panel) {
    const { viewer } = this;
    const magnified = panel.inset.findPlace(spot);
    const position = (magnified ?? this.locate(spot)).map((value, axis) =>
      clamp(Math.floor(value), 0, viewer.space.shape[axis] - 1),
    );
    viewer.change({ position });
    if (magnified) this.#look(this.#chooseView().zoom * panel.inset.magnification, magnified);
    else if (viewer.state.mode === "labels") this.openLabelAt(spot);
    else if (viewer.objectControls.canChoose) {
      const [object] = findObjectsAt(viewer, panel.position, position);
      if (object !== undefined) viewer.objectControls.choose(object);
    }
  }

  /** @param {Spot} spot */
  openLabelAt(spot) {
    const entry = findLabelsAt(this.viewer, this.locate(spot).map(Math.floor)).find(Boolean);
    if (entry) this.viewer.openLabel(entry.label, { staysHere: true });
  }

  /** @param {Spot} spot @param {Panel} panel */
  describe(spot, panel) {
    const { viewer } = this;
    const place = panel.inset.findPlace(spot) ?? this.locate(spot);
    const objects = viewer.state.mode === "metrics" && viewer.store.getObjects(panel.position);
    const found = objects ? findObjectsAt(viewer, panel.position, place.map(Math.floor)) : [];
    if (!objects || !found.length) return describePlace(viewer, place);
    // A match is told once, from the reference's side.
    const { codes, partners } = readStop(viewer, objects);
    const isMatch = codes[found[0]] === viewer.codes.AGREED && partners[found[0]] === found[1];
    return found
      .filter((object, side) => !side || !isMatch || objects.links[object])
      .map((object) => describeObject(viewer, objects, object))
      .join("\n");
  }

  /** @param {Focus} focus */
  flyTo(focus) {
    const { target } = focus;
    const { space, plane, canvas } = this.viewer;
    const view = frameExtent(target, space, plane, canvas.width, canvas.height);
    this.viewer.change({ view, position: target.peak, focus });
  }

  /** @param {number} zoom @param {number[]} centre */
  #look(zoom, centre) {
    const { shape } = this.viewer.space;
    this.viewer.change({
      view: { zoom, centre: centre.map((value, axis) => clamp(value, 0, shape[axis])) },
    });
  }

  #chooseView() {
    const { scene, space, plane, state, store, canvas, errorPicture } = this.viewer;
    const whole = { origin: [0, 0, 0], shape: space.shape };
    const sides = state.mode === "labels" ? null : store.sides;
    const structure = scene.fitsWhole ? whole : (sides ?? errorPicture?.structure ?? whole);
    return state.view ?? frameExtent(structure, space, plane, canvas.width, canvas.height);
  }
}
