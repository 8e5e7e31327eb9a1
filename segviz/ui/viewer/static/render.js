/** One frame: bringing every control and panel up to date with the viewer's state. */

/** @import {Viewer} from "./viewer.js" */
import { fitCanvas, setText } from "./dom.js";
import { Panel } from "./panel.js";
import { keepViewpoint } from "./viewpoint.js";
import { MODES } from "./views.js";

/** @param {Viewer} viewer */
export function render(viewer) {
  const { state, scene, store } = viewer;
  if (state.mode === "labels" && scene.labels) store.askFor("overview", scene.labels.overviewUrl);
  if (state.mode === "votes" && scene.votesUrl) store.askFor("votes", scene.votesUrl);
  if (state.showsOutlines && scene.outlinesUrl) store.askFor("outlines", scene.outlinesUrl);
  const views = MODES[state.mode].listViews(viewer);
  fitPanels(viewer, views.length);
  viewer.root.classList.toggle("sv-all-labels", state.mode === "labels");
  viewer.root.classList.toggle("sv-3d", viewer.isIn3d);
  viewer.root.classList.toggle("sv-enlarged", state.enlarged !== null);
  viewer.panels.forEach((panel, position) => {
    panel.root.hidden = state.enlarged !== null && state.enlarged !== position;
    panel.describe(views[position]);
  });
  setText(viewer.sentence, scene.sentence);
  viewer.sentence.hidden =
    !scene.sentence || Boolean(scene.lesson) || ["sides", "labels"].includes(state.mode);
  viewer.sentence.classList.toggle(
    "sv-stale",
    state.tau !== scene.tau.value || viewer.previewedStop >= 0,
  );
  viewer.toolbar.update();
  viewer.tauControls.update();
  viewer.objectControls.update();
  viewer.thresholdControls.update();
  viewer.brush?.update();
  viewer.strip.update();
  viewer.orbitBar.update();
  viewer.labelList.update();
  const before = [viewer.canvas.width, viewer.canvas.height].join();
  fitCanvas(viewer.canvas, viewer.panelSize);
  if (before !== [viewer.canvas.width, viewer.canvas.height].join()) viewer.edition++;
  const camera = viewer.navigator.makeCamera();
  for (const panel of viewer.panels)
    if (!panel.root.hidden) panel.draw(views[panel.position], camera);
  viewer.point(viewer.pointer);
  if (scene.viewKey && store.overlap) keepViewpoint(viewer);
  viewer.root.dataset.row = store.overlap || store.hasFailed ? scene.row : "";
  const threshold = scene.map?.threshold ?? state.threshold;
  const isAhead = state.tau !== scene.tau.value || Math.abs(state.threshold - threshold) > 1e-9;
  viewer.root.dataset.ahead = String(isAhead);
  viewer.root.ariaBusy = String(store.pending > 0);
}

/** Modes differ in their number of panels. @param {Viewer} viewer @param {number} count */
export function fitPanels(viewer, count) {
  if (count === viewer.panels.length) return;
  for (const panel of viewer.panels.splice(count)) panel.root.remove();
  while (viewer.panels.length < count) {
    const panel = new Panel(viewer, viewer.panels.length);
    viewer.panels.push(panel);
    viewer.strip.root.before(panel.root);
  }
  if ((viewer.state.enlarged ?? 0) >= count) viewer.state.enlarged = null;
  viewer.grid.style.setProperty("--columns", String(count));
}
