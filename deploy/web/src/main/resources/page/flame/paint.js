// Paints the rows of a flame graph that are in sight.
import { h } from "../dom.js";
import { fitName } from "../names.js";
import { kindColour, kindOf } from "../kinds.js";
import { frameOf, ROOT } from "./tree.js";

/** @import { Box, Tree } from "./tree.js" */
/**
 * @typedef {object} Scene
 * @property {Tree} tree
 * @property {number} zoom
 * @property {(node: number) => string} label
 * @property {{ byFrame: boolean[], nodes: number[] } | null} matches
 */

export const ROW_PIXELS = 19;

const FONT_PIXELS = 11;
const TEXT_INSET_PIXELS = 4;
const MIN_LABEL_CHARACTERS = 3;
const INLINED_MARK_PIXELS = 7;
const DIMMED = 0.55;

/** A canvas knows no CSS variables, so they are resolved once for a theme. */
export class Palette {
  /** @type {Map<string, string>} */
  #coloursByKind = new Map();
  font = `${FONT_PIXELS}px ${getComputedStyle(document.body).getPropertyValue("--mono")}`;
  ink = resolve("var(--text)");
  faded = resolve("var(--faded)");
  hot = resolve("var(--hot)");

  /** @param {string} kind */
  ofKind(kind) {
    let colour = this.#coloursByKind.get(kind);
    if (colour === undefined) this.#coloursByKind.set(kind, (colour = resolve(kindColour(kind))));
    return colour;
  }
}

/** @param {string} css */
function resolve(css) {
  const probe = document.body.appendChild(h("i"));
  probe.style.color = css;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Palette} palette @param {Scene} scene @param {Box[][]} rows
 * @param {number} topPixels @param {number} heightPixels
 */
export function paint(pen, palette, scene, rows, topPixels, heightPixels) {
  const { tree, matches } = scene;
  pen.font = palette.font;
  pen.textBaseline = "middle";
  const characterPixels = pen.measureText("m").width; // The font is monospaced, so no label needs measuring.
  const endDepth = Math.min(rows.length, Math.ceil((topPixels + heightPixels) / ROW_PIXELS));
  /** @param {number} node */
  const isLit = (node) => matches === null || node === ROOT || matches.byFrame[tree.frameIndexes[node]];
  const ratio = devicePixelRatio; // A getter, too slow to call for each box.
  /** Blended edges are slow, and blur. @param {number} pixels */
  const snap = (pixels) => Math.round(pixels * ratio) / ratio;

  for (let depth = Math.floor(topPixels / ROW_PIXELS); depth < endDepth; depth++) {
    const y = snap(depth * ROW_PIXELS - topPixels);
    const opacity = depth < tree.depths[scene.zoom] ? DIMMED : 1;
    let colour = "";
    pen.globalAlpha = opacity;
    for (const { node, leftPixels, widthPixels } of rows[depth]) {
      const frame = frameOf(tree, node);
      const wanted = frame !== null && isLit(node) ? palette.ofKind(kindOf(frame)) : palette.faded;
      if (wanted !== colour) pen.fillStyle = colour = wanted;
      const x = snap(leftPixels);
      pen.fillRect(x, y, snap(leftPixels + widthPixels) - x - (widthPixels > 3 ? 1 : 0), ROW_PIXELS - 1);
    }
    if (depth === 0) paintMatchedSpans(pen, palette, scene, y, rows[0][0].widthPixels);

    pen.fillStyle = palette.ink;
    for (const { node, leftPixels, widthPixels } of rows[depth]) {
      if (widthPixels <= INLINED_MARK_PIXELS) continue;
      const isInlined = frameOf(tree, node)?.inlined;
      if (isInlined) paintInlinedMark(pen, snap(leftPixels), y);
      const insetPixels = isInlined ? INLINED_MARK_PIXELS + 1 : TEXT_INSET_PIXELS;
      const room = Math.floor((widthPixels - insetPixels - 2) / characterPixels);
      if (room < MIN_LABEL_CHARACTERS) continue;
      pen.globalAlpha = isLit(node) ? 1 : DIMMED;
      pen.fillText(fitName(scene.label(node), room), snap(leftPixels) + insetPixels, y + ROW_PIXELS / 2);
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y */
function paintInlinedMark(pen, x, y) {
  pen.globalAlpha = DIMMED;
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x + INLINED_MARK_PIXELS, y);
  pen.lineTo(x, y + INLINED_MARK_PIXELS);
  pen.fill();
}

/**
 * Shows on the root's row where the matches are, even those too narrow or too deep to see.
 * @param {CanvasRenderingContext2D} pen @param {Palette} palette @param {Scene} scene @param {number} y @param {number} widthPixels
 */
function paintMatchedSpans(pen, palette, { tree, zoom, matches }, y, widthPixels) {
  const scale = widthPixels / tree.totals[zoom];
  pen.fillStyle = palette.hot;
  pen.globalAlpha = 1;
  let paintedPixels = 0;
  for (const node of matches?.nodes ?? []) {
    const left = (tree.starts[node] - tree.starts[zoom]) * scale;
    const right = Math.min(widthPixels, Math.ceil(left + tree.totals[node] * scale));
    if (right <= paintedPixels) continue;
    pen.fillRect(Math.floor(left), y + ROW_PIXELS - 4, right - Math.floor(left), 3);
    paintedPixels = right;
  }
}
