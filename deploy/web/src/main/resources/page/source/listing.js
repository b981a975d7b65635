// A scrolling list of rows that keeps only those near the window in the page.
import { fill, h } from "../dom.js";

const ROW_PIXELS = 20; // As `.listing .row` in source.css.
const SPARE_ROWS = 40;
const MAX_WHOLE_ROWS = 1500; // A short file is drawn whole, so that the browser's own search and copying work.
const MAX_SHEET_PIXELS = 15_000_000; // Firefox lays out no element past about 17 million.

export class Listing {
  #head = h("div", { class: "listing-head" });
  #window = h("div", { class: "window" });
  #sheet = h("div", { class: "sheet" }, this.#window);
  element = h(
    "div",
    {
      class: "listing",
      tabindex: 0,
      role: "region",
      "aria-label": "Annotated source. Arrows move between the lines with samples.",
    },
    this.#head,
    this.#sheet,
  );

  #resizes = new ResizeObserver(() => this.#draw());
  #rowCount = 0;
  /** @type {(index: number) => HTMLElement} */
  #drawRow = () => h("div");
  #drawnStart = 0;
  #drawnEnd = 0;
  #selectedIndex = 0;
  /** @type {number | null} */
  #linkedColumn = null;

  /** @param {(index: number) => void} onClick */
  constructor(onClick) {
    this.#resizes.observe(this.element);
    this.element.addEventListener("scroll", () => this.#draw());
    this.#window.addEventListener("click", ({ target }) => {
      const offset = [...this.#window.children].findIndex((row) => target instanceof Node && row.contains(target));
      if (offset !== -1) onClick(this.#drawnStart + offset);
    });
  }

  /** @param {HTMLElement} head @param {number} rowCount @param {(index: number) => HTMLElement} drawRow */
  show(head, rowCount, drawRow) {
    fill(this.#head, head);
    this.#rowCount = rowCount;
    this.#drawRow = drawRow;
    this.#drawnStart = this.#drawnEnd = 0;
    this.#sheet.style.height = `${Math.min(MAX_SHEET_PIXELS, rowCount * ROW_PIXELS)}px`;
    this.#draw();
  }

  /** Scrolls only if the row is out of sight. @param {number} index @param {number | null} linkedColumn */
  select(index, linkedColumn) {
    this.#markSelection(false);
    this.#selectedIndex = index;
    this.#linkedColumn = linkedColumn;
    const offsetPixels = index * ROW_PIXELS - this.element.scrollTop * this.#stretch();
    const heightPixels = this.element.clientHeight - this.#head.offsetHeight;
    if (offsetPixels < 0 || offsetPixels + ROW_PIXELS > heightPixels) {
      this.element.scrollTop = (index * ROW_PIXELS - heightPixels * 0.4) / this.#stretch();
    }
    this.#draw();
    this.#markSelection(true);
  }

  close() {
    this.#resizes.disconnect();
  }

  /** The pixels of rows that a pixel of scrolling passes: 1, unless the sheet is at its limit. */
  #stretch() {
    const heightPixels = this.element.clientHeight - this.#head.offsetHeight;
    return Math.max(1, (this.#rowCount * ROW_PIXELS - heightPixels) / (MAX_SHEET_PIXELS - heightPixels));
  }

  /** @param {boolean} isSelected */
  #markSelection(isSelected) {
    const row = this.#window.children[this.#selectedIndex - this.#drawnStart];
    if (row === undefined) return;
    row.ariaCurrent = isSelected ? "true" : null;
    row.querySelector(`[data-column="${this.#linkedColumn}"]`)?.classList.toggle("linked", isSelected);
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const topPixels = Math.max(0, scrollTop) * this.#stretch();
    const start = Math.min(this.#rowCount, Math.floor(topPixels / ROW_PIXELS));
    const end = Math.min(this.#rowCount, Math.ceil((topPixels + clientHeight) / ROW_PIXELS));
    if (start < this.#drawnStart || end > this.#drawnEnd || this.#drawnEnd === 0) {
      const spare = this.#rowCount <= MAX_WHOLE_ROWS ? this.#rowCount : SPARE_ROWS;
      this.#drawnStart = Math.max(0, start - spare);
      this.#drawnEnd = Math.min(this.#rowCount, end + spare);
      fill(
        this.#window,
        Array.from({ length: this.#drawnEnd - this.#drawnStart }, (_, offset) =>
          this.#drawRow(this.#drawnStart + offset),
        ),
      );
      this.#markSelection(true);
    }
    this.#window.style.top = `${this.#drawnStart * ROW_PIXELS - topPixels + Math.max(0, scrollTop)}px`;
  }
}
