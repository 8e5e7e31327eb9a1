/** The panels as one PNG, with the scores and legends that stand on the page. */

/** @import {Viewer} from "./viewer.js" */
import { getContext, createElement } from "./dom.js";

const [GAP, HEAD, LINE] = [14, 92, 18];

/** @param {Viewer} viewer */
export function savePicture(viewer) {
  const panels = viewer.panels.filter((panel) => !panel.root.hidden);
  const { clientWidth: width, clientHeight: height } = panels[0].canvas;
  const ratio = panels[0].canvas.width / width;
  const legends = panels.map((panel) => [
    ...panel.legend.root.querySelectorAll(
      "tr, .sv-switches .sv-layer:not(.sv-choice[aria-pressed=false])",
    ),
  ]);
  const legendHeight = LINE * Math.max(...legends.map((rows) => rows.length));
  const canvas = createElement("canvas", "", {
    width: ratio * (GAP + panels.length * (width + GAP)),
    height:
      ratio * (HEAD + height + legendHeight + 2 * GAP + LINE * (1 + viewer.scene.caption.length)),
  });
  const context = getContext(canvas);
  Object.assign(context, { fillStyle: viewer.scene.backdrop }).fillRect(
    0,
    0,
    canvas.width,
    canvas.height,
  );
  context.scale(ratio, ratio);
  /** @param {?string} text @param {number} x @param {number} y @param {CanvasTextAlign} [textAlign] */
  const write = (text, x, y, font = "12px", textAlign = "left", room = width) => {
    Object.assign(context, {
      fillStyle: "#e8ecf1",
      font: `${font} system-ui, sans-serif`,
      textAlign,
    });
    context.fillText(text ?? "", x, y, room);
  };
  const { scene, state, space, plane, index } = viewer;
  panels.forEach((panel, column) => {
    const left = GAP + column * (width + GAP);
    const { title, value, fraction, detail } = panel.texts;
    const hasTau = panel.followsTau && state.tau !== null;
    write(
      `${title.textContent} ${value.textContent}${hasTau ? ` at tau ${state.tau} ${space.unit}` : ""}`,
      left,
      36,
      "600 21px",
    );
    write(fraction.textContent, left, 60);
    write(detail.textContent, left, 78);
    const { canvas: curve } = viewer.tauControls.curve;
    context.drawImage(
      panel.stage.contains(curve) && !curve.hidden ? curve : panel.canvas,
      left,
      HEAD,
      width,
      height,
    );
    write(panel.caution.textContent, left + width - 8, HEAD + height - 26, "12px", "right");
    legends[column].forEach((row, line) => {
      const y = HEAD + height + LINE * (line + 1);
      const toggle = row.closest(".sv-layer") ?? row.querySelector(".sv-layer");
      const swatch = /** @type {?HTMLElement} */ (row.querySelector(".sv-swatch"));
      context.globalAlpha = toggle?.matches("[aria-pressed=false], .sv-muted") ? 0.35 : 1;
      if (swatch)
        Object.assign(context, { fillStyle: swatch.style.background }).fillRect(
          left,
          y - 10,
          11,
          11,
        );
      write(toggle?.ariaLabel ?? toggle?.textContent ?? "", left + 17, y);
      const cells = row.tagName === "TR" ? [...row.children].slice(1).reverse() : [];
      cells.forEach((cell, place) =>
        write(cell.textContent, left + width - 85 * place, y, "12px", "right"),
      );
      context.globalAlpha = 1;
    });
  });
  let [where, ending] = ["", ""];
  if (viewer.isIn3d)
    [where, ending] = [`, in 3D${state.cut ? " with the front cut away" : ""}`, "-3d"];
  else if (space.isVolume)
    [where, ending] = [`, ${plane.name} slice ${index}`, `-${plane.name}-${index}`];
  const what = state.mode === "labels" ? "All labels" : scene.labelName;
  [`${scene.caseName}. ${what}${where}.`, ...scene.caption].forEach((text, line) => {
    const y = HEAD + height + legendHeight + GAP + LINE * (line + 1);
    write(text, GAP, y, "12px", "left", panels.length * width);
  });
  const download = `${state.mode === "labels" ? scene.labels?.fileStem : scene.fileStem}${ending}.png`;
  canvas.toBlob((blob) => {
    const href = URL.createObjectURL(/** @type {Blob} */ (blob));
    createElement("a", "", { href, download }).click();
    URL.revokeObjectURL(href);
  });
}
