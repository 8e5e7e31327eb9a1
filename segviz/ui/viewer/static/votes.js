/** How many observers marked each voxel: alone, and under the outline of each scored mask. */

/** @import {Camera} from "./camera.js" */
/** @import {Overlay} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */
/** @import {PanelView} from "./views.js" */
/** @import {Overlap, Totals, Votes} from "./types.js" */
import { formatCount } from "./numbers.js";
import { packColour, parseColour } from "./overlay.js";
import { makeHeadline } from "./plain.js";
import { cut, makePatch, toVolume } from "./slicing.js";

/** @param {Viewer} viewer @returns {PanelView[]} */
export function listVoteViews(viewer) {
  const { scene, store } = viewer;
  const { votes } = store;
  const colours = votes?.colours ?? [];
  const categories = Object.fromEntries(
    colours.map((colour, place) => [
      nameLayer(place + 1),
      { code: place + 1, label: `${place + 1} of ${colours.length} observers`, colour, opacity: 1 },
    ]),
  );
  const common = { countedIn: scene.masks.countedIn, format: formatCount };
  /** @type {PanelView[]} */
  const outlined = ["Reference", "Prediction"].map((title, side) => ({
    ...common,
    headline: makeHeadline(title, "Its outline, as it was scored, over the votes"),
    totals: {},
    counted: [],
    switches: [title.toUpperCase()],
    outlined: [side],
    draw(context, overlay, camera, overlap) {
      if (votes) drawVotes(context, overlay, viewer, camera, votes);
      drawOutline(context, overlay, viewer, camera, overlap, side);
      return {};
    },
  }));
  return [
    {
      ...common,
      headline: votes?.headline ?? makeHeadline("Observers", "Counting"),
      totals: Object.fromEntries(votes?.totals.map((total, place) => [place + 1, total]) ?? []),
      categories,
      counted: Object.keys(categories).reverse(),
      switches: [],
      draw: (context, overlay, camera) =>
        votes ? drawVotes(context, overlay, viewer, camera, votes) : {},
    },
    ...outlined,
  ];
}

/** @param {number} count */
function nameLayer(count) {
  return `VOTES_${count}`;
}

/** @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Votes} votes @returns {Totals} */
function drawVotes(context, overlay, viewer, camera, votes) {
  const { frame, plane, index, strength } = viewer;
  const { section, counts, marked } = frame.keep("votes", [votes, plane, index], () => {
    const section = cut(toVolume(votes), plane, index, makePatch(votes, plane));
    const counts = new Uint32Array(votes.colours.length + 1);
    /** @type {number[]} */
    const places = [];
    section.data.forEach((count, place) => {
      counts[count]++;
      if (count) places.push(place);
    });
    return { section, counts, marked: Uint32Array.from(places) };
  });
  const shown = Uint32Array.from(counts, (_, count) =>
    viewer.isShown(nameLayer(count)) ? count : 0,
  );
  const colours = votes.colours.map((colour) => packColour(parseColour(colour), 0.8 * strength));
  overlay.fillCodes(section, camera, shown);
  // Counts are no bits, so what is too thin for the zoom goes only where nothing is drawn yet.
  if (camera.voxelSize < 1) overlay.keepVisible(section, marked, camera, shown, -1);
  overlay.drawOn(context, (count) => count && colours[count - 1]);
  overlay.clear(camera);
  return counts;
}

/** @param {CanvasRenderingContext2D} context @param {Overlay} overlay @param {Viewer} viewer @param {Camera} camera @param {Overlap} overlap @param {number} side */
function drawOutline(context, overlay, { frame, scene, hidden }, camera, overlap, side) {
  const name = side ? "PREDICTION" : "REFERENCE";
  if (hidden.has(name)) return;
  const members = Uint32Array.from(frame.tabulateMembership(side));
  overlay.fillCodes(frame.cutCodes(overlap), camera, members);
  overlay.outline(Math.round(camera.ratio * (camera.voxelSize < 3 * camera.ratio ? 1 : 3)));
  const colour = packColour(parseColour(scene.categories[name].colour), 1);
  overlay.drawOn(context, (isEdge) => isEdge && colour);
}
