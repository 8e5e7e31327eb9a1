/** What each of the three panels shows, among the metrics and among the plain masks. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Painter} from "./painters.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Headline, Overlap, Totals} from "./types.js" */
import { amount, count } from "./numbers.js";
import { paintOverlap, paintSkeletons, paintSurfaces } from "./painters.js";
import { drawMask } from "./plain.js";

/**
 * @typedef {object} PanelView
 * @property {Headline} headline
 * @property {string[]} counted categories with a row of numbers in the legend
 * @property {string[]} switches layers that can only be switched
 * @property {Totals} totals over the whole mask
 * @property {string} unit
 * @property {(value: number) => string} format
 * @property {boolean} [isStale] while Python has yet to answer for a typed tau
 * @property {(context: CanvasRenderingContext2D, overlay: Overlay, camera: Camera, overlap: Overlap) => Totals} draw
 */

/** Switches that are no category. @type {Record<string, {label: string, title: string}>} */
export const EXTRAS = {
  ELSEWHERE: {
    label: "Other slices, faint",
    title: "The skeletons of all other slices, projected onto this one",
  },
  CAPS: {
    label: "Dots: facing a slice",
    title: "Surface that faces the slice before or after this one",
  },
  OTHERS: { label: "Other labels", title: "Double-click a structure to select its label" },
};

/** @param {Viewer} viewer @returns {PanelView[]} */
export function viewsOf(viewer) {
  return viewer.state.isPlain ? plainViews(viewer) : metricViews(viewer);
}

/** @param {Viewer} viewer @returns {PanelView[]} */
function metricViews(viewer) {
  const { scene, state, store, codes } = viewer;
  const { isVolume } = scene.space;
  /** @param {Painter} paint @returns {PanelView["draw"]} */
  const drawing = (paint) => (context, overlay, camera, overlap) => {
    const totals = paint(overlay, viewer, camera, overlap);
    overlay.drawOn(context, viewer.mix());
    return totals;
  };
  const isSettled = state.tau === scene.surface.tau;
  const stop = isSettled ? scene.surface : store.ladder?.stops.find(({ tau }) => tau === state.tau);
  const { headline, totals } = stop ?? scene.surface;
  return [
    {
      ...scene.overlap,
      counted: [
        "AGREED",
        "MISSED",
        "SPURIOUS",
        ...(scene.overlap.totals[codes.IGNORED] ? ["IGNORED"] : []),
      ],
      switches: [],
      format: count,
      draw: drawing(paintOverlap),
    },
    {
      ...scene.skeleton,
      counted: [
        "REFERENCE_COVERED",
        "REFERENCE_UNCOVERED",
        "PREDICTION_COVERED",
        "PREDICTION_UNCOVERED",
      ],
      switches: ["REFERENCE", "PREDICTION", ...(isVolume ? ["ELSEWHERE"] : [])],
      format: count,
      draw: drawing(paintSkeletons),
    },
    {
      headline,
      totals,
      unit: scene.surface.unit,
      isStale: !stop,
      counted: ["REFERENCE_WITHIN", "REFERENCE_BEYOND", "PREDICTION_WITHIN", "PREDICTION_BEYOND"],
      switches: ["REFERENCE_BAND", "PREDICTION_BAND", ...(isVolume ? ["CAPS"] : [])],
      format: amount,
      draw: drawing(paintSurfaces),
    },
  ];
}

/** @param {Viewer} viewer @returns {PanelView[]} */
function plainViews(viewer) {
  const { scene, codes } = viewer;
  const shared = { unit: scene.overlap.unit, format: count };
  /** @param {string} title @param {string} fraction */
  const headline = (title, fraction) => ({ title, value: "", fraction, detail: "", warning: "" });
  const image = headline("Image", scene.image ? "" : "No image was given.");
  const masks = ["Reference", "Prediction"].map((title, side) => {
    const name = title.toUpperCase();
    /** @param {Totals} parts */
    const size = (parts) => ({
      [codes[name]]: parts[codes.AGREED] + parts[side ? codes.SPURIOUS : codes.MISSED],
    });
    return {
      ...shared,
      headline: headline(title, scene.labelName),
      counted: [name],
      switches: scene.labels ? ["OTHERS"] : [],
      totals: size(scene.overlap.totals),
      /** @type {PanelView["draw"]} */
      draw(context, overlay, camera, overlap) {
        drawMask(context, overlay, viewer, camera, overlap, side);
        return size(viewer.frame.census(overlap).counts);
      },
    };
  });
  return [
    { ...shared, headline: image, counted: [], switches: [], totals: {}, draw: () => ({}) },
    ...masks,
  ];
}
