// Paints the rows of a flame graph that are in sight.
import { h } from "../dom.js";
import { kindColour } from "../site-parts.js";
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

/** A canvas knows no CSS variables, so they are resolved once for a theme. */
export class Palette {
  /** @type {Map<string, string>} */
  #colours = new Map();
  font = `${FONT_PIXELS}px ${getComputedStyle(document.body).getPropertyValue("--mono")}`;

  /** @param {string} css */
  resolve(css) {
    let colour = this.#colours.get(css);
    if (colour === undefined) {
      const probe = document.body.appendChild(h("i"));
      probe.style.color = css;
      colour = getComputedStyle(probe).color;
      probe.remove();
      this.#colours.set(css, colour);
    }
    return colour;
  }
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Palette} palette @param {Scene} scene @param {Box[][]} rows
 * @param {number} topPixels @param {number} heightPixels
 */
export function paint(pen, palette, scene, rows, topPixels, heightPixels) {
  const { tree, matches } = scene;
  const ink = palette.resolve("var(--text)");
  const faded = palette.resolve("var(--faded)");
  pen.font = palette.font;
  pen.textBaseline = "middle";
  const characterPixels = pen.measureText("m").width; // The font is monospaced, so no label needs measuring.
  const endDepth = Math.min(rows.length, Math.ceil((topPixels + heightPixels) / ROW_PIXELS));

  for (let depth = Math.floor(topPixels / ROW_PIXELS); depth < endDepth; depth++) {
    const y = depth * ROW_PIXELS - topPixels;
    for (const { node, leftPixels, widthPixels } of rows[depth]) {
      const frame = frameOf(tree, node);
      const isLit = frame !== null && (matches === null || matches.byFrame[tree.frameIndexes[node]]);
      pen.globalAlpha = depth < tree.depths[scene.zoom] ? 0.55 : 1;
      pen.fillStyle = isLit ? palette.resolve(kindColour(frame.kind)) : faded;
      pen.fillRect(leftPixels, y, widthPixels > 2 ? widthPixels - 1 : widthPixels, ROW_PIXELS - 1);
      if (node === ROOT) paintMatchedSpans(pen, palette, scene, y, widthPixels);

      pen.fillStyle = ink;
      let insetPixels = TEXT_INSET_PIXELS;
      if (frame?.inlined && widthPixels > INLINED_MARK_PIXELS) {
        paintInlinedMark(pen, leftPixels, y);
        insetPixels = INLINED_MARK_PIXELS + 1;
      }
      const room = Math.floor((widthPixels - insetPixels - 2) / characterPixels);
      if (room < MIN_LABEL_CHARACTERS) continue;
      const label = scene.label(node);
      pen.globalAlpha = isLit || node === ROOT ? 1 : 0.55;
      pen.fillText(
        label.length > room ? `${label.slice(0, room - 1)}…` : label,
        leftPixels + insetPixels,
        y + ROW_PIXELS / 2,
      );
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y */
function paintInlinedMark(pen, x, y) {
  pen.globalAlpha = 0.6;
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
  pen.fillStyle = palette.resolve("var(--hot)");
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
