// The lines or functions that changed, from a base to the selection, above the two texts of the selected one.
import { ApiError } from "../api.js";
import { segments } from "../controls.js";
import { fill, h } from "../dom.js";
import { COUNTS } from "../measure.js";
import { amend, go } from "../router.js";
import { action, message } from "../shell/messages.js";
import { baseQuery, formatState, hashText, oneOf, selectionQuery } from "../state.js";
import { countPicker } from "../table/counts.js";
import { moreRows, rowLimit } from "../table/rows.js";
import { baseChoices, baseState, isInOtherService, offerText } from "./bases.js";
import { gaugesOf } from "./costs.js";
import { isOfBase } from "./lines.js";
import { outcome, sides } from "./sides.js";
import { changeTable } from "./table.js";
import { Texts } from "./texts.js";

/** @import { Diff, DiffRow, DiffSource } from "#api" */
/** @import { Reader } from "../api.js" */
/** @import { Query, State } from "../state.js" */
/** @import { View } from "../view.js" */
/** @import { Base } from "./bases.js" */

const GRAINS = /** @type {const} */ (["line", "function", "package"]);
const MAX_OFFERED_BASES = 4;

/** @returns {View} */
export function createDiffView() {
  const tools = h("div", { class: "tools" });
  const body = h("div", { class: "diff" });
  const texts = new Texts();
  /** The table outlasts a change of its selected row, and so do its focus and scroll position. */
  let drawn = /** @type {{ diff: Diff, key: string, mark: (index: number) => void } | null} */ (null);
  return {
    tools,
    body,
    async load({ state, reader, services, labels }) {
      const by = oneOf(state.by, GRAINS);
      const count = oneOf(state.count, COUNTS);
      const query = { ...selectionQuery(state), ...baseQuery(state), count };
      const seen = services.find(({ name }) => name === state.service);
      const [diff, everSeen] = await Promise.all([
        reader.get("diff", { ...query, by, limit: rowLimit(state) }),
        // A history that is too long to list leaves the range's own versions to choose from.
        seen
          ? reader.get("labels", { service: seen.name, from: seen.first, to: seen.last }).catch(() => labels)
          : labels,
      ]);
      const index = Math.max(
        0,
        diff.rows.findIndex((row) => keyOf(row) === state.row),
      );
      const row = diff.rows.at(index);
      const { service, from, to } = diff.base_selection;
      const [source, ofOtherService] = await Promise.all([
        row && sourceOf(row, query, reader),
        isInOtherService(state) ? reader.get("labels", { service, from, to }) : null,
      ]);

      const drawAllButTexts = () => {
        const bases = baseChoices(state, diff.selection, labels, everSeen.versions, services);
        const grains = GRAINS.map((value) => ({ text: `By ${value}`, value, chosen: value === by }));
        fill(
          tools,
          countPicker("Count", count, (value) => go({ count: value })),
          segments("A row is", grains, (value) => go({ by: value })),
        );
        const bar = sides(state, diff, bases, ofOtherService);
        if (diff.rows.length === 0) {
          fill(body, bar, h("div", { class: "scroller" }, noRows(state, diff, bases)));
          return null;
        }
        const table = changeTable(state, diff, by, (chosen) => amend({ row: keyOf(diff.rows[chosen]) }));
        const scroller = h(
          "div",
          { class: "scroller changes" },
          table.element,
          moreRows(diff.rows.length, diff.row_count),
        );
        fill(body, bar, outcome(diff), scroller, texts.element);
        return table.mark;
      };
      const draw = () => {
        const key = formatState({ ...state, row: null });
        if (drawn?.diff !== diff || drawn.key !== key) {
          body.classList.remove("with-texts");
          const mark = drawAllButTexts();
          drawn = mark && { diff, key, mark };
        }
        if (row === undefined || source === undefined) return;
        // Once there, the texts keep their room, so that the table does not jump as one steps through it.
        if (typeof source !== "string" && source.lines.length > 0) body.classList.add("with-texts");
        if (typeof source === "string") texts.explain(source);
        else
          texts.show(source, row, {
            base: baseState(state, diff.base_selection),
            selection: state,
            gauge: gaugesOf(diff).at(0),
            areTotals: count === "total",
          });
        drawn?.mark(index);
      };
      return { summary: diff.summary, baseSummary: diff.base_summary, notices: diff.notices, draw };
    },
  };
}

/** A row of the base alone may have the place that another has in the selection. @param {DiffRow} row */
function keyOf(row) {
  const { file, line, column, function_line, function_column, module, reason } = row;
  const code = file === null ? [module, reason, row.kind, row.tier, row.group] : [];
  return String(
    hashText(JSON.stringify([file, line, column, row.function, function_line, function_column, code, isOfBase(row)])),
  );
}

/** @param {DiffRow} row @param {Query} query @param {Reader} reader @returns {Promise<DiffSource | string>} The texts, or why there are none. */
async function sourceOf(row, query, reader) {
  const file = row.file ?? row.function_file;
  if (file === null) return "No file is known for this row, so it has no text.";
  return reader.get("diff_source", { ...query, file, side: isOfBase(row) ? "base" : null }).catch((error) => {
    if (error instanceof ApiError) return `The texts could not be read. ${error.message}`;
    throw error;
  });
}

/** @param {State} state @param {Diff} diff @param {Base[]} bases */
function noRows(state, diff, bases) {
  const offers = bases
    .filter(({ group, chosen }) => !chosen && (group === "Version" || group === "Label"))
    .slice(0, MAX_OFFERED_BASES)
    .map(({ text, value }) => action(offerText(state, text, value), { ...state, ...value }));
  if (diff.not_compared !== null) return message("A selection is not compared with itself", diff.not_compared, offers);
  if (diff.base_summary.samples > 0)
    return message("Nothing to compare", "Neither side has a row with this count. Pick another count.");
  return message(
    "The base has no samples",
    "Pick another base above, or drag across the timeline to compare a range with the one before it. To compare releases, send each with `hotline publish --service-version NAME`.",
    offers,
  );
}
