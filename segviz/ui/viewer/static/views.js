/** What each panel shows, in each of the viewer's modes. */

/** @import {Drawer} from "./drawers.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {Category, Headline, MetricPanel, Totals} from "./types.js" */
import { listAllLabelViews } from "./all_labels.js";
import { formatCount } from "./numbers.js";
import { chooseDrawer, makeHeatDrawer, IMAGE_ONLY } from "./drawers.js";
import { findStop } from "./objects.js";
import { listSideViews } from "./sides.js";
import { drawMask, makeHeadline } from "./plain.js";
import { listVoteViews } from "./votes.js";

/**
 * @typedef {object} Numbers
 * @property {Headline} headline
 * @property {Totals} totals over the whole mask
 * @property {string} countedIn
 * @property {Record<number, string>} [labels] by code, in place of the categories' own
 * @property {Record<string, Category>} [categories] by name, beyond the scene's
 * @property {boolean} [followsTau]
 * @property {boolean} [isStale] while Python has yet to answer for a tau or a threshold
 *
 * @typedef {Drawer & Numbers} PanelView
 */

export const MODES = {
  sides: {
    label: "Side by side",
    title: "Show each prediction over the reference",
    has3d: true,
    listViews: listSideViews,
  },
  metrics: {
    label: "Metrics",
    title: "Show what each metric counted",
    has3d: true,
    listViews: listMetricViews,
  },
  labels: {
    label: "All labels",
    title: "Show the errors of every label at once",
    has3d: false,
    listViews: listAllLabelViews,
  },
  plain: {
    label: "Image and masks",
    title: "Show the image and the two masks, without any scoring",
    has3d: false,
    listViews: listPlainViews,
  },
  map: {
    label: "Map",
    title: "Show the map in colour, with the scores that need no threshold",
    has3d: false,
    listViews: listMapViews,
  },
  votes: {
    label: "Observers",
    title: "Show how many observers marked each voxel",
    has3d: false,
    listViews: (/** @type {Viewer} */ viewer) =>
      viewer.scene.votesUrl ? listVoteViews(viewer) : listMetricViews(viewer),
  },
};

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
  const objects = store.getObjects(position);
  if (objects && state.iou !== null) {
    const { headline, totals } = objects.stops[findStop(viewer, objects)];
    return { ...panel, headline, totals, isStale: isRecut };
  }
  if (!panel.followsTau || state.tau === scene.tau.value) return { ...panel, isStale: isRecut };
  const stop = store.getTauStops(position).find(({ tau }) => tau === state.tau);
  return { ...panel, ...stop, isStale: !stop || isRecut };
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
      outlined: [side],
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
