// The flame graph's canvas, with its pointer and keys. Outlines are elements above it, so moving one repaints nothing.
import { fill, h, onKeys } from "../dom.js";
import { paint, Palette, ROW_PIXELS } from "./paint.js";
import { layOutRows, neighbour, NO_NODE, nodeAt, ROOT } from "./tree.js";

/** @import { Child } from "../dom.js" */
/** @import { Scene } from "./paint.js" */
/** @import { Box } from "./tree.js" */
/**
 * @typedef {object} Listener
 * @property {(node: number) => void} zoom
 * @property {(node: number) => void} select
 * @property {(node: number) => void} openSource
 * @property {(node: number) => Child[]} describe
 */

const TOOLTIP_GAP_PIXELS = 14;
const SHOWN_CALLERS = 4;

export class Graph {
  #canvas = h("canvas");
  #hoverOutline = h("div", { class: "outline", hidden: true });
  #selectionOutline = h("div", { class: "outline selected", hidden: true });
  #tooltip = h("div", { class: "tooltip", hidden: true });
  #sheet = h("div", { class: "sheet" }, this.#canvas, this.#hoverOutline, this.#selectionOutline);
  element = h(
    "div",
    {
      class: "graph",
      tabindex: 0,
      role: "application",
      "aria-label": "Flame graph. Arrows move, Enter zooms in or unfolds, Escape zooms out, S opens the source.",
    },
    this.#sheet,
    this.#tooltip,
  );

  #listener;
  #palette = new Palette();
  #resizes = new ResizeObserver(() => this.#layOut());
  #open = new AbortController();
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Box[][]} */
  #rows = [];
  #selected = ROOT;
  #hovered = NO_NODE;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.#resizes.observe(this.element);
    const retheme = () => {
      this.#palette = new Palette();
      this.#paint();
    };
    addEventListener("themechange", retheme, { signal: this.#open.signal });
    this.element.addEventListener("scroll", () => this.#paint());
    this.#canvas.addEventListener("pointermove", (event) => this.#hover(event));
    this.#canvas.addEventListener("pointerleave", () => this.#hover(null));
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#nodeUnder(event);
      if (node === NO_NODE) return;
      if (event.ctrlKey || event.metaKey) listener.openSource(node);
      else listener.zoom(node);
    });
    onKeys(this.element, {
      ArrowUp: () => this.#step("up"),
      ArrowDown: () => this.#step("down"),
      ArrowLeft: () => this.#step("left"),
      ArrowRight: () => this.#step("right"),
      Enter: () => listener.zoom(this.#selected),
      Escape: () => listener.zoom(ROOT),
      s: () => listener.openSource(this.#selected),
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const moved = scene.tree !== this.#scene?.tree || scene.zoom !== this.#scene.zoom;
    this.#scene = scene;
    if (moved) this.#selected = scene.zoom;
    this.#layOut();
    if (!moved) return;
    // A frame low in the window would hide its callees.
    const topPixels = scene.tree.depths[scene.zoom] * ROW_PIXELS;
    const { scrollTop, clientHeight } = this.element;
    if (topPixels < scrollTop || topPixels > scrollTop + clientHeight / 2) {
      this.element.scrollTop = topPixels - SHOWN_CALLERS * ROW_PIXELS;
    }
    this.#select(scene.zoom);
  }

  get selected() {
    return this.#selected;
  }

  close() {
    this.#resizes.disconnect();
    this.#open.abort();
  }

  #layOut() {
    if (this.#scene === null) return;
    this.#rows = layOutRows(this.#scene.tree, this.#scene.zoom, this.#sheet.clientWidth);
    this.#sheet.style.height = `${this.#rows.length * ROW_PIXELS}px`;
    this.#hover(null);
    this.#outline(this.#selectionOutline, this.#selected);
    this.#paint();
  }

  /** The canvas is only as high as the window on it, since a deep graph would pass a browser's limit. */
  #paint() {
    const pen = this.#canvas.getContext("2d");
    if (pen === null || this.#scene === null) return;
    const heightPixels = Math.min(this.element.clientHeight, this.#rows.length * ROW_PIXELS);
    this.#canvas.style.height = `${heightPixels}px`;
    const [width, height] = [this.#sheet.clientWidth, heightPixels].map((size) => Math.round(size * devicePixelRatio));
    if (width !== this.#canvas.width || height !== this.#canvas.height) Object.assign(this.#canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    paint(pen, this.#palette, this.#scene, this.#rows, Math.max(0, this.element.scrollTop), heightPixels);
  }

  /** @param {"up" | "down" | "left" | "right"} direction */
  #step(direction) {
    if (this.#scene !== null) this.#select(neighbour(this.#scene.tree, this.#rows, this.#selected, direction));
  }

  /** @param {number} node */
  #select(node) {
    this.#selected = node;
    this.#outline(this.#selectionOutline, node);
    this.#selectionOutline.scrollIntoView({ block: "nearest" });
    this.#listener.select(node);
  }

  /** @param {MouseEvent} event */
  #nodeUnder(event) {
    const { left, top } = this.#sheet.getBoundingClientRect();
    return nodeAt(this.#rows, Math.floor((event.clientY - top) / ROW_PIXELS), event.clientX - left);
  }

  /** @param {PointerEvent | null} event */
  #hover(event) {
    const node = event === null ? NO_NODE : this.#nodeUnder(event);
    this.#tooltip.hidden = node === NO_NODE;
    if (node !== this.#hovered) {
      this.#hovered = node;
      this.#outline(this.#hoverOutline, node);
      if (node !== NO_NODE) fill(this.#tooltip, this.#listener.describe(node));
    }
    if (event === null || node === NO_NODE) return;
    const { offsetWidth, offsetHeight, style } = this.#tooltip;
    const below = event.clientY + TOOLTIP_GAP_PIXELS;
    style.left = `${Math.min(event.clientX + TOOLTIP_GAP_PIXELS, innerWidth - offsetWidth - TOOLTIP_GAP_PIXELS)}px`;
    style.top = `${below + offsetHeight < innerHeight ? below : event.clientY - offsetHeight - TOOLTIP_GAP_PIXELS}px`;
  }

  /** @param {HTMLElement} outline @param {number} node */
  #outline(outline, node) {
    const depth = this.#scene?.tree.depths[node] ?? 0;
    const box = this.#rows[depth]?.find((candidate) => candidate.node === node);
    outline.hidden = box === undefined;
    if (box === undefined) return;
    outline.style.top = `${depth * ROW_PIXELS}px`;
    outline.style.left = `${box.leftPixels}px`;
    outline.style.width = `${Math.max(2, box.widthPixels - 1)}px`;
    outline.style.height = `${ROW_PIXELS - 1}px`;
  }
}
