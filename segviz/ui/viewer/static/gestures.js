/** Mouse, wheel and touch on a canvas, and the key that stands in for a dab of the brush. */

/** @import {Panel} from "./panel.js" */

const WHEEL_PER_SLICE = 50;
const CLICK_SLOP = 4;
const DOUBLE_CLICK_MILLISECONDS = 350;

/** @param {Panel} panel */
export function listenToPointer(panel) {
  const { canvas, viewer } = panel;
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  let travelled = 0;
  let wheeled = 0;
  let lastClick = -Infinity;
  let hasOpened = false;
  /** @param {MouseEvent} event */
  const placeOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    travelled = 0;
    if (pressed.size > 1) viewer.brush?.end(false);
    else if (event.button === 0) viewer.brush?.begin(placeOf(event));
  };
  canvas.onpointermove = (event) => {
    const now = placeOf(event);
    const before = pressed.get(event.pointerId);
    viewer.point({ ...now, panel: panel.position });
    if (!before) return;
    pressed.set(event.pointerId, now);
    const [dx, dy] = [now.x - before.x, now.y - before.y];
    travelled += Math.hypot(dx, dy);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const [from, to] = [before, now].map(({ x, y }) => Math.hypot(x - other.x, y - other.y));
      viewer.navigator.zoomBy(to / (from || to), other);
    } else if (viewer.brush?.isDrawing) {
      viewer.brush.extend(now);
    } else if (travelled > CLICK_SLOP) {
      viewer.change({ isMoving: true });
      viewer.navigator.drag(dx, dy, Boolean(event.buttons & 2) || event.shiftKey);
    }
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    viewer.brush?.end(event.type === "pointerup");
    viewer.change({ isMoving: false });
    const isClick = event.type === "pointerup" && event.button === 0 && travelled <= CLICK_SLOP;
    // The second click of a double click would land on whatever the first one opened.
    const isFirst = event.timeStamp - lastClick > DOUBLE_CLICK_MILLISECONDS;
    if (!pressed.delete(event.pointerId) || !isClick) return;
    lastClick = event.timeStamp;
    if (!isFirst) return;
    hasOpened = viewer.isIn3d || viewer.state.mode === "labels";
    viewer.navigator.click(placeOf(event), panel);
  };
  canvas.onkeydown = (event) => {
    if (event.key !== " " || !viewer.brush) return;
    event.preventDefault();
    viewer.brush.begin({ x: canvas.clientWidth / 2, y: canvas.clientHeight / 2 });
    viewer.brush.end(true);
  };
  canvas.classList.toggle("sv-brushable", Boolean(viewer.brush));
  canvas.onpointerleave = () => viewer.point(null);
  canvas.ondblclick = (event) => hasOpened || viewer.slices.openLabelAt(placeOf(event));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (viewer.scene.lesson && !event.ctrlKey && !event.metaKey) return; // the page scrolls
      event.preventDefault();
      const distance = event.deltaY * (event.deltaMode ? 33 : 1);
      if (event.ctrlKey || event.metaKey || !viewer.space.isVolume || viewer.isIn3d) {
        // A pinch on a trackpad arrives as small steps with Ctrl held.
        viewer.navigator.zoomBy(
          Math.exp(-distance * (Math.abs(distance) < 30 ? 0.01 : 0.0025)),
          placeOf(event),
        );
        return;
      }
      wheeled += distance;
      if (Math.abs(wheeled) < WHEEL_PER_SLICE) return;
      viewer.showSlice(viewer.index + Math.sign(wheeled));
      wheeled = 0;
    },
    { passive: false },
  );
}
