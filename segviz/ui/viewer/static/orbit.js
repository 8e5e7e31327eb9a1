/** Moving about in the 3D view. `SliceNavigator` does the same for slices. */

/** @import {Turn} from "./projection.js" */
/** @import {Panel} from "./panel.js" */
/** @import {Spot, Viewer} from "./viewer.js" */
/** @import {Overlap} from "./types.js" */
/** @import {Focus} from "./state.js" */
import { clamp } from "./numbers.js";
import { Projection, dot, fitScale, invert, makeBasis } from "./projection.js";
import { readVoxel, toVolume } from "./slicing.js";

/** @type {Turn} */
export const FROM_THE_FRONT = { azimuth: 0, elevation: 0, zoom: 1, centre: null };

const DEGREES_PER_PIXEL = 0.5;
const MOST_PIXELS_PER_VOXEL = 36;
const MOST_ZOOM_ON_A_TARGET = 3;
const GLIDE_MILLISECONDS = 350;

export class OrbitNavigator {
  /** Rises with each gesture, which ends the glide before it. */
  #gesture = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** While it moves on a dense screen, the picture has one sample per CSS pixel. */
  makeCamera(isCoarse = this.viewer.state.isMoving) {
    const { canvas, frame, state, space, edition } = this.viewer;
    const { width, height } = canvas;
    const { clientWidth, clientHeight } = this.viewer.panelSize;
    const size =
      isCoarse && 0 < clientWidth && clientWidth < width
        ? [clientWidth, clientHeight]
        : [width, height];
    const ratio = size[0] / (clientWidth || width);
    return frame.keep(
      `projection ${size[0] === width}`,
      [edition, ...size],
      () => new Projection(space, this.#structure, state.turn, state.cut, size[0], size[1], ratio),
    );
  }

  /** @param {number} x @param {number} y @param {boolean} isSecondary with Shift or the right button */
  drag(x, y, isSecondary) {
    if (isSecondary) this.panBy(x, y);
    else this.turnBy(-x * DEGREES_PER_PIXEL, y * DEGREES_PER_PIXEL);
  }

  /** @param {number} around @param {number} upwards in degrees */
  turnBy(around, upwards) {
    const { azimuth, elevation } = this.viewer.state.turn;
    this.#look({ azimuth: azimuth + around, elevation: clamp(elevation + upwards, -90, 90) });
  }

  /** @param {number} x @param {number} y */
  panBy(x, y) {
    const camera = this.makeCamera();
    const { width, height, ratio } = camera;
    this.#look({ centre: camera.unproject(width / 2 - x * ratio, height / 2 - y * ratio, 0) });
  }

  /** @param {number} factor @param {Spot} [spot] stays where it is */
  zoomBy(factor, spot) {
    const camera = this.makeCamera();
    const { zoom } = this.viewer.state.turn;
    const most = Math.max(1, (zoom * MOST_PIXELS_PER_VOXEL * camera.ratio) / camera.voxelSize);
    const next = clamp(zoom * factor, 0.5, most);
    // Closing in on the surface under the pointer also makes the view turn about that place.
    const hit =
      spot && this.viewer.panels[this.viewer.pointer?.panel ?? 0].relief.pick(spot, camera);
    const depth = hit ? camera.project(hit.voxel)[2] : 0;
    const fixed = spot
      ? camera.unproject(spot.x * camera.ratio, spot.y * camera.ratio, depth)
      : camera.centre;
    const centre = camera.centre.map(
      (at, axis) => fixed[axis] + ((at - fixed[axis]) * zoom) / next,
    );
    this.#look({ zoom: next, centre });
  }

  fit() {
    this.viewer.change({ focus: null, cut: 0 });
    this.#look({ zoom: 1, centre: null });
  }

  /** Open the slices through the place that was clicked. @param {Spot} spot @param {Panel} panel */
  click(spot, panel) {
    const hit = panel.relief.pick(spot, this.makeCamera());
    if (!hit) return;
    this.viewer.choosePlane(this.viewer.state.plane);
    this.viewer.slices.flyTo({ target: { origin: hit.voxel, shape: [1, 1, 1], peak: hit.voxel } });
  }

  /** @param {Spot} spot @param {Panel} panel */
  describe(spot, panel) {
    const hit = panel.relief.pick(spot, this.makeCamera());
    if (!hit) return "";
    const indices = this.viewer.space.arrayAxes.map((axis) => hit.voxel[axis]);
    return `[${indices.join(", ")}] · ${hit.text} · click to open the slices here`;
  }

  /** Turn to a side from which the target shows. One that is enclosed is laid open by a cut. @param {Focus} focus */
  flyTo(focus) {
    const { target } = focus;
    const { space, store, canvas } = this.viewer;
    if (!store.overlap) return;
    const [whole, near] = [this.#structure, target].map((extent) =>
      fitScale(space, extent, canvas.width, canvas.height),
    );
    const zoom = clamp((0.6 * near) / whole, 1, MOST_ZOOM_ON_A_TARGET);
    const centre = target.origin.map((start, axis) => start + target.shape[axis] / 2);
    const { isHidden, ...side } = this.#chooseSide(store.overlap, target.peak);
    const turn = { ...side, zoom, centre };
    const camera = new Projection(space, this.#structure, turn, 0, 1, 1, 1);
    const depth = camera.project(target.peak.map((index) => index + 0.5))[2];
    const cut = isHidden ? (depth - camera.nearest) / (camera.farthest - camera.nearest) : 0;
    this.viewer.change({ position: target.peak, focus, cut });
    this.glideTo(turn);
  }

  /** A sudden turn would leave the user lost. @param {Partial<Turn>} goal */
  async glideTo(goal) {
    const { viewer } = this;
    const from = { ...viewer.state.turn, centre: this.makeCamera().centre };
    const to = { ...from, ...goal, centre: goal.centre ?? from.centre };
    const around = ((((to.azimuth - from.azimuth) % 360) + 540) % 360) - 180;
    const [gesture, start] = [++this.#gesture, performance.now()];
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    for (
      let time = isCalm ? 1 : 0;
      time < 1;
      time = (performance.now() - start) / GLIDE_MILLISECONDS
    ) {
      const share = time * time * (3 - 2 * time);
      const mix = (/** @type {number} */ a, /** @type {number} */ b) => a + (b - a) * share;
      const turn = {
        azimuth: from.azimuth + around * share,
        elevation: mix(from.elevation, to.elevation),
        zoom: mix(from.zoom, to.zoom),
        centre: from.centre.map((at, axis) => mix(at, to.centre[axis])),
      };
      viewer.change({ turn, isMoving: true });
      await new Promise(requestAnimationFrame);
      if (gesture !== this.#gesture) return viewer.change({ isMoving: false });
    }
    viewer.change({ turn: { ...viewer.state.turn, ...to }, isMoving: false });
  }

  get #structure() {
    const { store, space } = this.viewer;
    const structure = store.sides ?? store.overlap?.structure;
    const isEmpty = !structure || structure.shape.includes(0);
    return isEmpty ? { origin: [0, 0, 0], shape: space.shape } : structure;
  }

  /** @param {Partial<Turn>} changes */
  #look(changes) {
    this.#gesture++;
    this.viewer.change({ turn: { ...this.viewer.state.turn, ...changes } });
  }

  /** The side with the clearest view of a voxel, and of equals the nearest to the present one. @param {Overlap} overlap @param {number[]} voxel */
  #chooseSide(overlap, voxel) {
    const { space, state, codes } = this.viewer;
    const volume = toVolume(overlap);
    const own = readVoxel(volume, voxel)?.[0];
    const blockers = [codes.AGREED, codes.MISSED, codes.SPURIOUS].filter((code) => code !== own);
    const toVoxels = invert([0, 1, 2].map((way) => space.worldSteps.map((step) => step[way])));
    const stride = Math.min(...space.spacing);
    /** @param {number[]} way in the world */
    const isBlocked = (way) => {
      const step = toVoxels.map((row) => stride * dot(row, way));
      for (let count = 3; ; count++) {
        const code = readVoxel(
          volume,
          voxel.map((at, axis) => Math.floor(at + 0.5 + count * step[axis])),
        );
        if (!code) return false;
        if (blockers.includes(code[0])) return true;
      }
    };
    const present = makeBasis(state.turn)[2];
    const sides = [0, 45, -45].flatMap((elevation) =>
      Array.from({ length: 12 }, (_, step) => ({ azimuth: 30 * step, elevation })),
    );
    const rated = [state.turn, ...sides].map(({ azimuth, elevation }) => {
      const [right, down, away] = makeBasis({ azimuth, elevation });
      // The slanted rays tell a face-on view from one that only grazes the surface.
      const slants = [
        [0, 0],
        [0.8, 0],
        [-0.8, 0],
        [0, 0.8],
        [0, -0.8],
      ];
      const blocked = slants.map(([x, y]) =>
        isBlocked(away.map((part, way) => x * right[way] + y * down[way] - part)),
      );
      const cost =
        5 * Number(blocked[0]) + blocked.filter(Boolean).length - 0.4 * dot(away, present);
      return { azimuth, elevation, isHidden: blocked[0], cost };
    });
    const { azimuth, elevation, isHidden } = rated.reduce((a, b) => (b.cost < a.cost ? b : a));
    return { azimuth, elevation, isHidden };
  }
}
