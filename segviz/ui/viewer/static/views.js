/** What each of the three panels shows, among the metrics and among the plain masks. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Painter} from "./painters.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Headline, Overlap, Totals} from "./types.js" */
import { drawHeat } from "./heat.js";
import { amount, count } from "./numbers.js";
import { paintOverlap, paintSkeletons, paintSurfaces } from "./painters.js";
import { sideViews } from "./sides.js";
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
  HEAT: { label: "Map", title: "The prediction before it is cut into a mask" },
};

export const MODES = {
  sides: { label: "Side by side", title: "Each prediction over the reference", views: sideViews },
  metrics: { label: "Metrics", title: "What each metric counted", views: metricViews },
  plain: { label: "Image and masks", title: "The plain image and masks", views: plainViews },
  map: { label: "Map", title: "The map as a heat layer, with soft scores", views: mapViews },
};

/** @param {Viewer} viewer @returns {PanelView[]} */
export function viewsOf(viewer) {
  return MODES[viewer.state.mode].views(viewer);
}

/** The stop that the threshold is being dragged to, until Python's scene has caught up. @param {Viewer} viewer */
function draggedTo({ scene, state, store, previewedStop }) {
  return state.threshold === scene.map?.threshold ? undefined : store.cuts?.stops[previewedStop];
}

/** @param {Viewer} viewer @returns {PanelView[]} */
function mapViews(viewer) {
  const { map } = viewer.scene;
  if (!map) return metricViews(viewer);
  /** @param {Headline} headline @param {boolean} isCut @returns {PanelView} */
  const heat = (headline, isCut) => ({
    headline,
    counted: [],
    switches: ["HEAT", "REFERENCE"],
    totals: {},
    unit: "",
    format: count,
    draw: (context, overlay, camera, overlap) => (
      drawHeat(context, overlay, viewer, camera, overlap, isCut),
      {}
    ),
  });
  return [
    heat(map.soft, false),
    metricViews(viewer)[0],
    heat((draggedTo(viewer) ?? map).hit, true),
  ];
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
  const isRecut = Boolean(scene.map && state.threshold !== scene.map.threshold);
  const isSettled = state.tau === scene.surface.tau;
  const stop = isSettled ? scene.surface : store.ladder?.stops.find(({ tau }) => tau === state.tau);
  const { headline, totals } = stop ?? scene.surface;
  return [
    {
      ...scene.overlap,
      ...draggedTo(viewer),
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
      isStale: isRecut,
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
      isStale: !stop || isRecut,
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
