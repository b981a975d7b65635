// The hottest lines, functions or files, beside the callers and callees of the selected one.
import { searchBox } from "../controls.js";
import { fill, h } from "../dom.js";
import { plural, shareOf } from "../format.js";
import { capitalized, COUNT_COLUMNS, COUNT_MEANINGS, COUNTS, measureOf } from "../measure.js";
import { amend, go } from "../router.js";
import { action, message } from "../shell/messages.js";
import { functionTag, kindTag, locationLink } from "../site-parts.js";
import { callsQuery, hashSite, locationOf, nameOf } from "../site.js";
import { oneOf, selectionQuery } from "../state.js";
import { createCalls } from "./calls.js";
import { countTiles } from "./counts.js";
import { moreRows, rowLimit, selectableBody } from "./rows.js";

/** @import { Top } from "#api" */
/** @import { State } from "../state.js" */
/** @import { View } from "../view.js" */
/** @typedef {Top["rows"][number]} Row */
/** @typedef {(typeof SORTS)[number]} Sort */
/** @typedef {"line" | "function" | "file"} Grain */

const SORTS = /** @type {const} */ ([...COUNTS, "location", "function"]);
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** @param {Grain} by @returns {View} */
export function createTableView(by) {
  const search = searchBox(`Search ${by}s`, (text) => amend({ search: text, row: null }));
  const tally = h("span", { class: "muted", role: "status" });
  const scroller = h("div", { class: "scroller" });
  const subject = h("div");
  const calls = createCalls();
  const panel = h("aside", { "aria-label": "The selected row" }, subject, calls.element);
  /** @type {{ top: Top, sort: Sort, rows: Row[], mark: (index: number) => HTMLElement, selected: Row | null } | null} */
  let drawn = null;
  let shownKey = "";

  /** @param {State} state @param {Top} top */
  function draw(state, top) {
    search.show(state.search);
    tally.textContent = plural(top.row_count, by);
    panel.hidden = top.rows.length === 0;
    if (top.rows.length === 0) {
      drawn = null;
      fill(
        scroller,
        message(`No ${by} matches`, "The search looks for plain text in paths, functions and modules.", [
          action("Clear the search", { ...state, search: null }),
        ]),
      );
      return;
    }
    const sort = oneOf(state.sort, SORTS);
    if (drawn?.top !== top || drawn.sort !== sort) {
      const rows = inOrder(top.rows, sort);
      const body = selectableBody(tableRows(state, top, rows, by, sort), (index) =>
        amend({ row: rowKey(rows[index]) }),
      );
      fill(
        scroller,
        h("table", { class: `rows by-${by}` }, head(by, sort), body.element),
        moreRows(rows.length, top.row_count),
      );
      drawn = { top, sort, rows, mark: body.mark, selected: null };
    }
    const index = Math.max(
      0,
      drawn.rows.findIndex((row) => rowKey(row) === state.row),
    );
    const selected = drawn.rows[index];
    if (selected === drawn.selected) return;
    drawn.selected = selected;
    const element = drawn.mark(index);
    // A refresh, or more rows, leaves the reader where they were.
    if (rowKey(selected) !== shownKey) element.scrollIntoView({ block: "nearest" });
    shownKey = rowKey(selected);
    fill(
      subject,
      h("h2", {}, by !== "file" && functionTag(selected), locationLink(state, selected)),
      countTiles(measureOf(top), selected),
    );
    calls.show(state, callsQuery(selected, by));
  }

  return {
    tools: h("div", { class: "tools" }, tally, search.input),
    body: h("div", { class: "split" }, scroller, panel),
    close: calls.close,
    async load({ state, reader }) {
      const query = { by, sort: oneOf(state.sort, COUNTS), search: state.search, limit: rowLimit(state) };
      const top = await reader.get("top", { ...selectionQuery(state), ...query });
      return { summary: top.summary, notices: top.notices, draw: () => draw(state, top) };
    },
  };
}

/** @param {Row} row */
function rowKey(row) {
  return hashSite(row).toString(36) + (row.offset ?? "") + (row.deopt_reason ?? "");
}

/** The server sorts by counts. Names only order the hottest rows that it sent. @param {Row[]} rows @param {Sort} sort */
function inOrder(rows, sort) {
  if (sort === "location") return rows.toSorted((a, b) => COLLATOR.compare(locationOf(a) ?? "", locationOf(b) ?? ""));
  return sort === "function" ? rows.toSorted((a, b) => COLLATOR.compare(nameOf(a), nameOf(b))) : rows;
}

/** @param {Grain} by @param {Sort} sort */
function head(by, sort) {
  /** @param {Sort} name @param {string | null} meaning Of a count. */
  const sorter = (name, meaning) =>
    h(
      "th",
      {
        class: meaning && "number counts",
        title: meaning,
        "aria-sort": name === sort && (meaning ? "descending" : "ascending"),
      },
      h("button", { "data-key": name, onclick: () => go({ sort: name, row: null }) }, capitalized(name)),
    );
  const names = byGrain(by, sorter("location", null), sorter("function", null), h("th", { class: "code" }, "Code"));
  return h(
    "thead",
    {},
    h(
      "tr",
      {},
      COUNT_COLUMNS.map((name) => sorter(name, COUNT_MEANINGS[name])),
      names,
    ),
  );
}

/** What a row is comes first. @param {Grain} by @param {Node} place @param {Node} name @param {Node} code */
function byGrain(by, place, name, code) {
  return { line: [place, name, code], function: [name, place, code], file: [place] }[by];
}

/** @param {State} state @param {Top} top @param {Row[]} rows @param {Grain} by @param {Sort} sort */
function tableRows(state, top, rows, by, sort) {
  const measure = measureOf(top);
  const ranked = oneOf(sort, COUNTS);
  const largest = Math.max(...rows.map((row) => measure.of(row, ranked)));
  return rows.map((row) => {
    const counts = COUNT_COLUMNS.map((name) => {
      const amount = measure.of(row, name);
      return h(
        "td",
        {
          class: `number${name === ranked ? " meter" : ""}${amount === 0 ? " zero" : ""}`,
          "--fill": name === ranked && shareOf(amount, largest),
        },
        h("span", { class: "amount" }, measure.brief(amount)),
        " ",
        h("span", { class: "share" }, measure.percent(amount)),
      );
    });
    const name = functionTag(row);
    if (row.deopt_reason !== null) name.append(h("span", { class: "badge warning" }, row.deopt_reason));
    return h(
      "tr",
      { title: locationOf(row) },
      counts,
      byGrain(by, h("td", {}, locationLink(state, row)), h("td", {}, name), h("td", {}, kindTag(row))),
    );
  });
}
