/** How each kind of evidence is drawn, on a slice and in 3D, and what its legend lists. */

/** @import {Camera} from "./camera.js" */
/** @import {Inset} from "./inset.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Painter} from "./painters.js" */
/** @import {Projection} from "./projection.js" */
/** @import {Layer, Sculptor} from "./solids.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {MetricPanel, Overlap, Totals} from "./types.js" */
import { dimFurther } from "./backdrop.js";
import { BANDS, chooseBand, findSplit, listDrawnElements, paintSurfaces } from "./boundaries.js";
import { drawHeat } from "./heat.js";
import { formatAmount, formatCount } from "./numbers.js";
import { drawObjects } from "./objects.js";
import { drawFaintMasks, paintCodes, paintOverlap, paintSkeletons } from "./painters.js";
import { PATH_PARTS, drawPath } from "./paths.js";
import {
  OBJECTS,
  sculptCodes,
  sculptObjects,
  sculptOverlap,
  sculptPath,
  sculptSkeletons,
  sculptSurfaces,
} from "./solids.js";

/**
 * @typedef {object} Drawer
 * @property {string[]} counted categories with a row of numbers in the legend
 * @property {string[]} switches layers that can only be switched
 * @property {string} [shownBand] the tau-band on show, or "" for none, if the user can choose it
 * @property {string[]} [muted] categories that are counted, but not drawn with this band
 * @property {(name: string) => void} [walk] goes to the next thing that a row counts
 * @property {boolean} [countsWhole] whether it counts things of which a slice has no share
 * @property {number[]} [outlined] the masks whose polygons belong on it, if not both
 * @property {string} [caution] a line to stand on the picture
 * @property {(value: number) => string} format
 * @property {(context: CanvasRenderingContext2D, overlay: Overlay, camera: Camera, overlap: Overlap) => Totals} draw
 *   returns the totals of the slice on show
 * @property {(context: CanvasRenderingContext2D, inset: Inset, camera: Camera, overlap: Overlap) => void} [magnify]
 * @property {(projection: Projection, overlap: Overlap) => Layer[]} [sculpt] for the 3D view
 */

const OVERLAP = ["AGREED", "MISSED", "SPURIOUS"];
const SKELETONS = [
  "REFERENCE_COVERED",
  "REFERENCE_UNCOVERED",
  "PREDICTION_COVERED",
  "PREDICTION_UNCOVERED",
];
const SURFACES = ["REFERENCE_WITHIN", "REFERENCE_BEYOND", "PREDICTION_WITHIN", "PREDICTION_BEYOND"];

/** @type {Drawer} */
export const IMAGE_ONLY = { counted: [], switches: [], format: formatCount, draw: () => ({}) };

/** @param {Viewer} viewer @param {MetricPanel} panel @param {number} position @returns {Drawer} */
export function chooseDrawer(viewer, panel, position) {
  const { scene, codes } = viewer;
  const overlap = makeDrawer(viewer, position, paintOverlap, sculptOverlap);
  switch (panel.evidence) {
    case "overlap":
      return {
        ...overlap,
        counted: [...OVERLAP, ...(scene.masks.totals[codes.IGNORED] ? ["IGNORED"] : [])],
      };
    case "skeletons":
      return makeSkeletonDrawer(viewer, panel, position);
    case "surfaces":
      return makeSurfaceDrawer(viewer, panel, position);
    case "rims":
      return makeRimDrawer(viewer, position);
    case "paths":
      return makePathDrawer(viewer, position);
    case "objects":
      return makeObjectDrawer(viewer, panel, position);
    case "map":
      // A mask is a map of 0 and 1, so its overlap is all that there is to show.
      if (!scene.map || viewer.isIn3d) return { ...overlap, switches: OVERLAP };
      return makeHeatDrawer(viewer, false);
    default:
      return IMAGE_ONLY;
  }
}

/** @param {Viewer} viewer @param {boolean} isCut @returns {Drawer} */
export function makeHeatDrawer(viewer, isCut) {
  return {
    ...IMAGE_ONLY,
    switches: ["HEAT", "REFERENCE"],
    draw(context, overlay, camera, overlap) {
      drawHeat(context, overlay, viewer, camera, overlap, isCut);
      return {};
    },
  };
}

/** @param {Viewer} viewer @param {number} position @param {Painter} paint @param {Sculptor} sculpt @returns {Drawer} */
function makeDrawer(viewer, position, paint, sculpt) {
  return {
    ...IMAGE_ONLY,
    draw(context, overlay, camera, overlap) {
      const totals = paint(overlay, viewer, camera, overlap, position);
      overlay.drawOn(context, viewer.mix());
      return totals;
    },
    sculpt: (projection, overlap) => sculpt(viewer, projection, overlap, position),
  };
}

/** @param {Viewer} viewer @param {MetricPanel} panel @param {number} position @returns {Drawer} */
function makeSkeletonDrawer(viewer, { totals, countedIn }, position) {
  const { scene, space, codes, isIn3d } = viewer;
  const lines = makeDrawer(viewer, position, paintSkeletons, sculptSkeletons);
  const isMeasured = Object.keys(totals).length > 0;
  const isCompact = !scene.isElongated && Object.values(totals).some(Boolean) && !scene.lesson;
  return {
    ...lines,
    counted: SKELETONS.filter((name) => !isMeasured || codes[name] in totals),
    switches: ["MASKS", ...(space.isVolume && !isIn3d ? ["ELSEWHERE"] : [])],
    caution: isCompact ? "This shape is not a tube, so the score means little." : "",
    countsWhole: countedIn !== scene.masks.countedIn,
    format: countedIn === space.unit ? formatAmount : formatCount,
    draw(context, overlay, camera, overlap) {
      dimFurther(context, viewer, camera);
      if (viewer.isShown("MASKS")) drawFaintMasks(context, overlay, viewer, camera, overlap);
      return lines.draw(context, overlay, camera, overlap);
    },
  };
}

/** @param {Viewer} viewer @param {MetricPanel} panel @param {number} position @returns {Drawer} */
function makeSurfaceDrawer(viewer, panel, position) {
  const { scene, space, isIn3d } = viewer;
  const lines = makeDrawer(viewer, position, paintSurfaces, sculptSurfaces);
  const band = isIn3d || !panel.band ? undefined : chooseBand(viewer, position);
  const hasInset = !isIn3d && !scene.lesson && !scene.sketch;
  /** @type {Drawer["draw"]} */
  const draw = (context, overlay, camera, overlap) => {
    dimFurther(context, viewer, camera);
    return lines.draw(context, overlay, camera, overlap);
  };
  return {
    ...lines,
    counted: SURFACES,
    switches: [...(hasInset ? ["INSET"] : []), ...(space.isVolume && !isIn3d ? ["CAPS"] : [])],
    shownBand: band,
    muted: band ? SURFACES.slice(2 * BANDS.indexOf(band)).slice(0, 2) : [],
    format: panel.countedIn === scene.masks.countedIn ? formatCount : formatAmount,
    draw,
    magnify(context, inset, camera, overlap) {
      const [surface, limit] = [viewer.store.getSurface(position), findSplit(viewer, position)];
      const isWanted = hasInset && viewer.isShown("INSET") && viewer.strength > 0;
      if (!isWanted || !surface || limit === null || viewer.previewedStop >= 0) return;
      const elements = listDrawnElements(viewer, surface, position);
      inset.draw(context, camera, surface, elements, limit, (...close) => draw(...close, overlap));
    },
  };
}

/** @param {Viewer} viewer @param {number} position @returns {Drawer} */
function makeRimDrawer(viewer, position) {
  const getRims = () => viewer.store.getRims(position);
  /** @type {Painter} */
  const paint = (overlay, _viewer, camera) => {
    const rims = getRims();
    return rims ? paintCodes(overlay, viewer, camera, rims, OVERLAP, position) : {};
  };
  /** @type {Sculptor} */
  const sculpt = (_viewer, projection, overlap) => {
    const rims = getRims();
    return rims ? sculptCodes(viewer, projection, overlap, rims, OVERLAP, position) : [];
  };
  return { ...makeDrawer(viewer, position, paint, sculpt), counted: OVERLAP };
}

/** @param {Viewer} viewer @param {number} position @returns {Drawer} */
function makePathDrawer(viewer, position) {
  return {
    counted: PATH_PARTS,
    switches: viewer.isIn3d ? [] : ["PREDICTION"],
    format: formatAmount,
    draw(context, overlay, camera, overlap) {
      dimFurther(context, viewer, camera);
      return drawPath(context, overlay, viewer, camera, overlap, position);
    },
    sculpt: (projection, overlap) => sculptPath(viewer, projection, overlap, position),
  };
}

/** @param {Viewer} viewer @param {MetricPanel} panel @param {number} position @returns {Drawer} */
function makeObjectDrawer(viewer, { totals }, position) {
  const { codes, isIn3d, objectControls } = viewer;
  return {
    counted: OBJECTS.filter((name) => codes[name] in totals || OVERLAP.includes(name)),
    switches: isIn3d ? [] : ["PARTNERS"],
    format: formatCount,
    countsWhole: true,
    walk: position === objectControls.position ? (name) => objectControls.walk(name) : undefined,
    draw(context, overlay, camera) {
      dimFurther(context, viewer, camera);
      drawObjects(context, overlay, viewer, camera, position);
      return {};
    },
    sculpt: (projection, overlap) => sculptObjects(viewer, projection, overlap, position),
  };
}
