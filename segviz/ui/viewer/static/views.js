/** What each panel shows, in each of the viewer's modes. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Painter} from "./painters.js" */
/** @import {Headline, MetricPanel, Overlap, Totals} from "./types.js" */
import { drawHeat } from "./heat.js";
import { formatAmount, formatCount } from "./numbers.js";
import { paintObjects, paintOverlap, paintSkeletons, paintSurfaces } from "./painters.js";
import { listSideViews } from "./sides.js";
import { drawMask } from "./plain.js";

/**
 * @typedef {object} Drawer
 * @property {string[]} counted categories with a row of numbers in the legend
 * @property {string[]} switches layers that can only be switched
 * @property {(value: number) => string} format
 * @property {(context: CanvasRenderingContext2D, overlay: Overlay, camera: Camera, overlap: Overlap) => Totals} draw
 *   returns the totals of the slice on show
 *
 * @typedef {object} Numbers
 * @property {Headline} headline
 * @property {Totals} totals over the whole mask
 * @property {string} countedIn
 * @property {Record<number, string>} [labels] by code, in place of the categories' own
 * @property {boolean} [followsTau]
 * @property {boolean} [isStale] while Python has yet to answer for a tau or a threshold
 *
 * @typedef {Drawer & Numbers} PanelView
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
  sides: {
    label: "Side by side",
    title: "Each prediction over the reference",
    listViews: listSideViews,
  },
  metrics: { label: "Metrics", title: "What each metric counted", listViews: listMetricViews },
  plain: {
    label: "Image and masks",
    title: "The plain image and masks",
    listViews: listPlainViews,
  },
  map: {
    label: "Map",
    title: "The map as a heat layer, with soft scores",
    listViews: listMapViews,
  },
};

const OVERLAP_CATEGORIES = ["AGREED", "MISSED", "SPURIOUS"];

/** @type {Drawer} */
const IMAGE_ONLY = { counted: [], switches: [], format: formatCount, draw: () => ({}) };

/** The stop that the threshold is being dragged to, until Python's scene has caught up. @param {Viewer} viewer */
function findDraggedStop({ scene, state, store, previewedStop }) {
  if (state.threshold === scene.map?.threshold) return undefined;
  return store.thresholdStops?.stops[previewedStop];
}

/** @param {Viewer} viewer @returns {PanelView[]} */
function listMetricViews(viewer) {
  return viewer.scene.panels.map((panel, position) => ({
    ...chooseNumbers(viewer, panel, position),
    ...chooseDrawer(viewer, panel, position),
  }));
}

/**
 * Python's numbers for the tau and the threshold on show, or else its last ones, marked as stale.
 * @param {Viewer} viewer @param {MetricPanel} panel @param {number} position @returns {Numbers}
 */
function chooseNumbers(viewer, panel, position) {
  const { scene, state, store } = viewer;
  const dragged = findDraggedStop(viewer);
  const headline = dragged?.headlines[position];
  if (dragged && headline) return { ...panel, headline, totals: dragged.totals };
  const isRecut = Boolean(scene.map && state.threshold !== scene.map.threshold);
  if (!panel.followsTau || state.tau === scene.tau.value) return { ...panel, isStale: isRecut };
  const stop = store.getTauStops(position).find(({ tau }) => tau === state.tau);
  return { ...panel, ...stop, isStale: !stop || isRecut };
}

/** @param {Viewer} viewer @param {MetricPanel} panel @param {number} position @returns {Drawer} */
function chooseDrawer(viewer, panel, position) {
  const { scene, codes } = viewer;
  const { isVolume } = scene.space;
  /** @param {Painter} paint @returns {Drawer["draw"]} */
  const drawWith = (paint) => (context, overlay, camera, overlap) => {
    const totals = paint(overlay, viewer, camera, overlap, position);
    overlay.drawOn(context, viewer.mix());
    return totals;
  };
  switch (panel.evidence) {
    case "overlap":
      return {
        ...IMAGE_ONLY,
        counted: [...OVERLAP_CATEGORIES, ...(scene.masks.totals[codes.IGNORED] ? ["IGNORED"] : [])],
        draw: drawWith(paintOverlap),
      };
    case "skeletons":
      return {
        counted: [
          "REFERENCE_COVERED",
          "REFERENCE_UNCOVERED",
          "PREDICTION_COVERED",
          "PREDICTION_UNCOVERED",
        ],
        switches: ["REFERENCE", "PREDICTION", ...(isVolume ? ["ELSEWHERE"] : [])],
        format: formatCount,
        draw: drawWith(paintSkeletons),
      };
    case "surfaces":
      return {
        counted: ["REFERENCE_WITHIN", "REFERENCE_BEYOND", "PREDICTION_WITHIN", "PREDICTION_BEYOND"],
        switches: [
          ...(panel.usesTau ? ["REFERENCE_BAND", "PREDICTION_BAND"] : []),
          ...(isVolume ? ["CAPS"] : []),
        ],
        format: panel.countedIn === scene.masks.countedIn ? formatCount : formatAmount,
        draw: drawWith(paintSurfaces),
      };
    case "objects":
      return { ...IMAGE_ONLY, counted: OVERLAP_CATEGORIES, draw: drawWith(paintObjects) };
    case "map":
      if (scene.map) return makeHeatDrawer(viewer, false);
      // A mask is a map of 0 and 1, so its overlap is all that there is to show.
      return { ...IMAGE_ONLY, switches: OVERLAP_CATEGORIES, draw: drawWith(paintOverlap) };
    default:
      return IMAGE_ONLY;
  }
}

/** @param {Viewer} viewer @param {boolean} isCut @returns {Drawer} */
function makeHeatDrawer(viewer, isCut) {
  return {
    ...IMAGE_ONLY,
    switches: ["HEAT", "REFERENCE"],
    draw(context, overlay, camera, overlap) {
      drawHeat(context, overlay, viewer, camera, overlap, isCut);
      return {};
    },
  };
}

/** The whole map, the first overlap metric, and the map above the threshold. @param {Viewer} viewer @returns {PanelView[]} */
function listMapViews(viewer) {
  const { map, panels } = viewer.scene;
  const metricViews = listMetricViews(viewer);
  if (!map) return metricViews;
  const overlapViews = metricViews.filter((_, position) => panels[position].evidence === "overlap");
  const { hit } = findDraggedStop(viewer) ?? map;
  return [
    { headline: map.soft, totals: {}, countedIn: "", ...makeHeatDrawer(viewer, false) },
    ...overlapViews.slice(0, 1),
    { headline: hit, totals: {}, countedIn: "", ...makeHeatDrawer(viewer, true) },
  ];
}

/** @param {Viewer} viewer @returns {PanelView[]} */
function listPlainViews(viewer) {
  const { scene, codes } = viewer;
  const { countedIn } = scene.masks;
  /** @param {string} title @param {string} fraction */
  const makeHeadline = (title, fraction) => ({
    title,
    value: "",
    fraction,
    detail: "",
    warning: "",
  });
  const headline = makeHeadline("Image", scene.image ? "" : "No image was given.");
  const masks = ["Reference", "Prediction"].map((title, side) => {
    const name = title.toUpperCase();
    /** @param {Totals} parts */
    const addUp = (parts) => ({
      [codes[name]]: parts[codes.AGREED] + parts[side ? codes.SPURIOUS : codes.MISSED],
    });
    return {
      headline: makeHeadline(title, scene.labelName),
      totals: addUp(scene.masks.totals),
      countedIn,
      counted: [name],
      switches: scene.labels ? ["OTHERS"] : [],
      format: formatCount,
      /** @type {Drawer["draw"]} */
      draw(context, overlay, camera, overlap) {
        drawMask(context, overlay, viewer, camera, overlap, side);
        return addUp(viewer.frame.countCodes(overlap).counts);
      },
    };
  });
  return [{ headline, totals: {}, countedIn, ...IMAGE_ONLY }, ...masks];
}
