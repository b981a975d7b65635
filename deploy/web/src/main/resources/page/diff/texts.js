// The two texts of the selected row's file, side by side, with each line's change between them.
import { fill, h, prose } from "../dom.js";
import { formatPoints, formatShare, plural } from "../format.js";
import { splitPath } from "../site.js";
import { cutIndex } from "../source/marks.js";
import { formatState, inView } from "../state.js";
import { directionOf, signed } from "./costs.js";
import { countedRows, foldRuns, lineFinder, splitAtEdit, sumOf, withRows } from "./lines.js";

/** @import { DiffRow, DiffSource, DiffText } from "#api" */
/** @import { State } from "../state.js" */
/** @import { Gauge } from "./costs.js" */
/** @import { Line } from "./lines.js" */
/** @typedef {{ base: State, selection: State, gauge: Gauge | undefined, areTotals: boolean }} Setting */

const MAX_LINE_UNITS = 400; // A minified line would fill the panel. Its number leads to all of it.
const MAX_OPENED_LINES = 500;
const UNPLACED_LINES = 40; // A row with no line shows the top of its file.

export class Texts {
  element = h("section", { class: "texts", "aria-label": "Both texts", tabindex: 0 });

  /** @type {{ source: DiffSource, lines: Line[], wanted: boolean[] } | null} */
  #shown = null;

  /** @param {string} sentence Why there is nothing to show. */
  explain(sentence) {
    this.#shown = null;
    this.element.className = "texts";
    fill(this.element, h("p", { class: "muted no-text" }, prose(sentence)));
  }

  /** @param {DiffSource} source @param {DiffRow} row @param {Setting} setting */
  show(source, row, setting) {
    const hasBoth = source.base.text !== null && source.selection.text !== null;
    if (this.#shown?.source !== source) {
      const lines = withRows(source);
      this.#shown = {
        source,
        lines,
        wanted: lines.map((line) => line.rows.length > 0 || (hasBoth && isChanged(line))),
      };
    }
    const { lines, wanted } = this.#shown;
    const selectedIndex = lineFinder(lines)(row);
    if (selectedIndex === null) wanted.fill(true, 0, UNPLACED_LINES);
    else wanted[selectedIndex] = true;

    /** @param {number} start @param {number} end */
    const fold = (start, end) => {
      const onclick = () => {
        wanted.fill(true, start, Math.min(end, start + MAX_OPENED_LINES));
        draw();
        this.element.focus({ preventScroll: true });
      };
      return h(
        "button",
        { class: "fold", onclick },
        `Show ${plural(Math.min(end - start, MAX_OPENED_LINES), "more line")}`,
      );
    };
    const draw = () =>
      fill(
        this.element,
        head(source, setting, selectedIndex === null && lines.length > 0),
        foldRuns(wanted).flatMap(({ start, end, isFolded }) =>
          isFolded
            ? /** @type {HTMLElement[]} */ ([fold(start, end)])
            : lines
                .slice(start, end)
                .map((line, offset) => pair(line, start + offset === selectedIndex, source, setting)),
        ),
      );
    this.element.className = `texts${hasBoth ? "" : " single"}`;
    draw();
    const selected = this.element.querySelector("[aria-current]");
    this.element.scrollTop = selected instanceof HTMLElement ? selected.offsetTop - this.element.clientHeight / 2 : 0;
  }
}

/** @param {Line} line */
function isChanged({ base_line, line, edited }) {
  return edited || base_line === null || line === null;
}

/** @param {DiffSource} source @param {Setting} setting @param {boolean} isUnplaced */
function head({ base, selection }, { gauge }, isUnplaced) {
  /** @param {string} name @param {DiffText} side */
  const title = (name, { file, origin, text }) =>
    text !== null &&
    h(
      "div",
      { class: `title ${name.toLowerCase()}`, title: origin },
      h("b", {}, name),
      h("span", {}, splitPath(file).name),
      h("span", { class: "clip muted origin-of-text" }, h("bdi", {}, origin)),
    );
  const notes = [
    ...(base.missing !== null && base.missing === selection.missing
      ? [`Neither side has a text. ${base.missing}`]
      : [
          base.missing && `The base's text is missing. ${base.missing}`,
          selection.missing && `The selection's text is missing. ${selection.missing}`,
        ]),
    ...new Set([base.doubt, selection.doubt]),
    isUnplaced && "The selected row has no line in this text, so none is marked.",
  ];
  return h(
    "div",
    { class: "texts-head" },
    notes.map((note) => !!note && h("p", { class: "missing" }, prose(note))),
    (base.text ?? selection.text) !== null &&
      h(
        "div",
        { class: "pair" },
        title("Base", base),
        h("div", { class: "delta muted" }, h("span", {}, "Δ pp"), gauge ? h("span", {}, `Δ ${gauge.name}`) : null),
        title("Selection", selection),
      ),
  );
}

/** @param {Line} line @param {boolean} isSelected @param {DiffSource} source @param {Setting} setting */
function pair(line, isSelected, source, setting) {
  const rows = countedRows(line.rows, setting.areTotals);
  const before = line.base_line === null ? null : (source.base.text?.[line.base_line - 1] ?? null);
  const after = line.line === null ? null : (source.selection.text?.[line.line - 1] ?? null);
  const isUnlike = source.base.text !== null && source.selection.text !== null && isChanged(line);

  /** @param {"base" | "selection"} side @param {number | null} number @param {string | null} text @param {string | null} other */
  const half = (side, number, text, other) => {
    if (source[side].text === null) return null;
    if (number === null || text === null) return h("div", { class: `half ${side} absent` });
    const share = rows.reduce((sum, row) => sum + (side === "base" ? row.base_share : row.share), 0);
    const target = { ...inView(setting[side], "source"), file: source[side].file, line: String(number) };
    return h(
      "div",
      { class: `half ${side}` },
      h("span", { class: "share" }, share > 0 && formatShare(share)),
      h(
        "a",
        { class: "line-number", href: formatState(target), tabindex: -1, title: `Open the ${side}'s source` },
        String(number),
      ),
      h("span", { class: "sign" }, isUnlike && (side === "base" ? "−" : "+")),
      h(
        "span",
        { class: "code" },
        marked(text, line.edited ? other : null),
        rows.some(isWhole) && h("span", { class: "badge" }, "whole function"),
      ),
    );
  };
  return h(
    "div",
    { class: `pair${isUnlike ? " unlike" : ""}`, "aria-current": isSelected && "true" },
    half("base", line.base_line, before, after),
    delta(rows, setting.gauge),
    half("selection", line.line, after, before),
  );
}

/** @param {DiffRow} row */
function isWhole({ compared }) {
  return compared === "whole function";
}

/** @param {string} text @param {string | null} replaced */
function marked(text, replaced) {
  if (text.length > MAX_LINE_UNITS) return [`${text.slice(0, cutIndex(text, MAX_LINE_UNITS))}…`];
  if (replaced === null) return [text];
  const [start, edit, end] = splitAtEdit(text, replaced);
  return [start, h("span", { class: "edit" }, edit), end];
}

/** @param {DiffRow[]} rows @param {Gauge | undefined} gauge */
function delta(rows, gauge) {
  if (rows.length === 0) return h("div", { class: "delta" });
  const share = sumOf(rows);
  const cost = sumOf(rows.flatMap((row) => gauge?.of(row) ?? []));
  return h(
    "div",
    { class: "delta", title: rows.length > 1 && `The sum of ${rows.length} rows` },
    h("span", { class: `figure ${directionOf(share)}` }, formatPoints(share.change)),
    gauge ? h("span", { class: `figure ${directionOf(cost)}` }, signed(cost.change, gauge.format)) : null,
  );
}
