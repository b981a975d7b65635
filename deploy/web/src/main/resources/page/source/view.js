// The annotated source: a file's text with its counts, opened at the linked line or else at the hottest.
import { dropdown, iconButton } from "../controls.js";
import { fill, h, onKeys, prose } from "../dom.js";
import { formatCount } from "../format.js";
import { COUNTS, measureOf } from "../measure.js";
import { amend, currentState, go } from "../router.js";
import { action, message } from "../shell/messages.js";
import { splitPath } from "../site.js";
import { inView, oneOf, positiveInteger, selectionQuery } from "../state.js";
import { createCalls } from "../table/calls.js";
import { countPicker } from "../table/counts.js";
import { heatOf } from "./heat.js";
import { Listing } from "./listing.js";
import { describeRow, heatMap } from "./panel.js";
import { drawRow, headRow } from "./row-parts.js";
import { buildRows, countsOf, indexOfPlace, indexOfText, isOfFunction } from "./rows.js";

/** @import { Source, Top } from "#api" */
/** @import { State } from "../state.js" */
/** @import { Context, Loaded, View } from "../view.js" */
/** @import { Heat } from "./heat.js" */
/** @import { Row } from "./rows.js" */

/** @returns {View} */
export function createSourceView() {
  return new SourceView();
}

class SourceView {
  #listing = new Listing((index) => this.#choose(index));
  #calls = createCalls();
  #filePicker = h("div", { class: "file-picker" });
  #countPicker = h("div");
  #rank = h("span", { class: "rank muted", role: "status" });
  #finder = h("input", {
    type: "search",
    placeholder: "Find text or line",
    "aria-label": "Find text or line",
    spellcheck: "false",
  });
  #missing = h("p", { class: "missing" });
  #doubt = h("p", { class: "doubt" });
  #map = h("div", { class: "heat-map", "aria-hidden": "true" });
  #details = h("div");
  #split = h(
    "div",
    { class: "split" },
    h(
      "div",
      { class: "source" },
      h("div", { class: "caveats" }, this.#missing, this.#doubt),
      this.#listing.element,
      this.#map,
    ),
    h("aside", { "aria-label": "The selected line" }, this.#details, this.#calls.element),
  );
  body = h("div", { class: "fills" });
  tools = h(
    "div",
    { class: "tools" },
    this.#filePicker,
    this.#countPicker,
    h(
      "div",
      { class: "joined" },
      iconButton("‹", "Hotter line", () => this.#stepByHeat(-1)),
      this.#rank,
      iconButton("›", "Cooler line", () => this.#stepByHeat(1)),
    ),
    this.#finder,
  );

  /** @type {{ source: Source, rows: Row[], heat: Heat, index: number | null } | null} */
  #drawn = null;
  /** @type {string | null} */
  #shownSkip = null;
  #lastSought = "";

  constructor() {
    onKeys(this.#listing.element, {
      ArrowDown: () => this.#stepInFile(1),
      ArrowUp: () => this.#stepInFile(-1),
      n: () => this.#stepByHeat(1),
      p: () => this.#stepByHeat(-1),
    });
    this.#finder.addEventListener("keydown", (event) => event.key === "Enter" && this.#find(this.#finder.value));
    this.#finder.addEventListener("input", () => {
      this.#lastSought = "";
      this.#finder.setCustomValidity("");
    });
  }

  close() {
    this.#listing.close();
    this.#calls.close();
  }

  /** @param {Context} context @returns {Promise<Loaded>} */
  async load({ state, reader }) {
    const selection = selectionQuery(state);
    const files = await reader.get("top", { ...selection, by: "file" });
    const file = state.file ?? files.rows.find((row) => row.file !== null)?.file ?? null;
    if (file === null) return { summary: files.summary, notices: files.notices, draw: () => this.#drawNoFiles(state) };
    const source = await reader.get("source", { ...selection, file });
    return { summary: source.summary, notices: source.notices, draw: () => this.#draw(state, files, source) };
  }

  /** @param {State} state */
  #drawNoFiles(state) {
    this.#drawn = null;
    this.tools.hidden = true;
    const advice =
      "For native code, build with `-g` and run `hotline symbols publish FILE`. Old samples then get their lines too.";
    fill(
      this.body,
      message("No sample has a source file", advice, [action("Show the functions", inView(state, "functions"))]),
    );
  }

  /** @param {State} state @param {Top} files @param {Source} source */
  #draw(state, files, source) {
    const count = oneOf(state.count, COUNTS);
    if (this.#drawn?.source !== source || this.#drawn.heat.count !== count) {
      fill(
        this.#countPicker,
        countPicker("Heat by", count, (value) => amend({ count: value })),
      );
      fill(this.#filePicker, filePicker(files, source.file));
      const rows = buildRows(source);
      const heat = heatOf(source, rows, measureOf(source), count);
      if (heat.sampled.length === 0) {
        this.#drawn = null;
        this.#rank.textContent = "";
        fill(
          this.body,
          message("This file has no samples here", "Widen the range, clear a filter, or pick another file.", [
            action("Show the files", inView(state, "files")),
          ]),
        );
        return;
      }
      this.#drawn = { source, rows, heat, index: null };
      this.#drawFile(source, rows, heat);
    }
    const line = positiveInteger(state.line);
    const linked = line === null ? null : indexOfPlace(this.#drawn.rows, line, positiveInteger(state.column));
    const { rows, heat } = this.#drawn;
    const inFunction = heat.hottestFirst.find((index) => isOfFunction(rows[index], state.function));
    this.#select(state, linked ?? inFunction ?? heat.hottestFirst[0] ?? heat.sampled[0]);
  }

  /** @param {Source} source @param {Row[]} rows @param {Heat} heat */
  #drawFile(source, rows, heat) {
    if (!this.#split.isConnected) fill(this.body, this.#split);
    this.#missing.hidden = source.text !== null;
    fill(
      this.#missing,
      prose(source.missing ?? "There is no text for this file. Start the server with `--source-root DIR`."),
    );
    this.#doubt.hidden = source.doubt === null;
    fill(this.#doubt, source.doubt);
    this.#listing.show(headRow(heat, source.origin ?? source.file), rows.length, (index) => drawRow(rows[index], heat));
    fill(
      this.#map,
      heatMap(rows, heat, (index) => this.#choose(index)),
    );
  }

  /** @param {State} state @param {number} index */
  #select(state, index) {
    if (this.#drawn === null || (this.#drawn.index === index && this.#shownSkip === state.skip)) return;
    this.#shownSkip = state.skip;
    const { source, rows, heat } = this.#drawn;
    const row = rows[index];
    this.#drawn.index = index;
    this.#listing.select(index, positiveInteger(state.column));
    const rank = heat.hottestFirst.indexOf(index) + 1;
    this.#rank.textContent = `${rank > 0 ? `#${formatCount(rank)}` : "–"} of ${formatCount(heat.hottestFirst.length)}`;
    fill(this.#details, describeRow(source, row, heat));
    this.#calls.element.hidden = countsOf(row) === null;
    if (countsOf(row) !== null) {
      this.#calls.show(state, {
        file: source.file,
        line: row.number ?? "",
        column: row.type === "excerpt" ? row.column.column : null,
      });
    }
  }

  /** @param {number | null | undefined} index */
  #choose(index) {
    const row = this.#drawn?.rows[index ?? -1];
    if (this.#drawn === null || row === undefined || typeof index !== "number") return;
    if (row.number === null) {
      if (row.type === "line") this.#select(currentState(), index); // No URL names the samples that have no line.
    } else {
      amend({
        file: this.#drawn.source.file,
        line: String(row.number),
        function: null,
        column: row.type === "excerpt" ? String(row.column.column) : null,
      });
      if (row.type !== "note") this.#select(currentState(), index);
    }
  }

  /** @param {1 | -1} step */
  #stepInFile(step) {
    const from = this.#drawn?.index ?? 0;
    const sampled = this.#drawn?.heat.sampled ?? [];
    this.#choose(step > 0 ? sampled.find((index) => index > from) : sampled.findLast((index) => index < from));
  }

  /** @param {1 | -1} step */
  #stepByHeat(step) {
    const ranked = this.#drawn?.heat.hottestFirst ?? [];
    this.#choose(ranked[Math.max(0, ranked.indexOf(this.#drawn?.index ?? -1) + step)]);
  }

  /** A number first leads to the line of that number, if there is one, and then to the lines that hold it. @param {string} text */
  #find(text) {
    if (this.#drawn === null || text === "") return;
    const { rows, index } = this.#drawn;
    const line = positiveInteger(text);
    const numbered = line === null ? null : indexOfPlace(rows, line, null);
    const holding = indexOfText(rows, text, index ?? 0);
    const found = text === this.#lastSought ? (holding ?? numbered) : (numbered ?? holding);
    this.#lastSought = text;
    this.#finder.setCustomValidity(found === null ? "Not in this file" : "");
    this.#finder.reportValidity();
    this.#choose(found);
  }
}

/** @param {Top} files @param {string} current */
function filePicker(files, current) {
  const measure = measureOf(files);
  const choices = files.rows.flatMap(({ file }, index) => {
    if (file === null) return [];
    const { folder, name } = splitPath(file);
    const text = [name, measure.percent(measure.of(files.rows[index], "charged")), folder].filter(Boolean).join(" · ");
    return [{ text, value: file, chosen: file === current }];
  });
  if (!choices.some(({ chosen }) => chosen)) choices.unshift({ text: current, value: current, chosen: true });
  return dropdown("File", choices, (file) => go({ file, line: null, column: null, function: null }));
}
