// The weight by host, pod, container and thread name. A click narrows the selection to one of them.
import { fill, h } from "../dom.js";
import { formatCount, shareOf } from "../format.js";
import { comesInSnapshots, measureOf } from "../measure.js";
import { message } from "../shell/messages.js";
import { formatState, inView, selectionQuery, withLabel } from "../state.js";
import { selectableBody } from "../table/rows.js";

/** @import { Usage } from "#api" */
/** @import { State } from "../state.js" */
/** @import { View } from "../view.js" */

const TITLES = { host: "Hosts", pod: "Pods", container: "Containers", thread_name: "Threads" };
const MAX_VALUES = 200;

/** @returns {View} */
export function createWhoView() {
  const body = h("div", { class: "who" });
  return {
    tools: h("div", { class: "tools" }),
    body,
    async load({ state, reader, canReplay }) {
      const usage = await reader.get("usage", { ...selectionQuery(state), limit: MAX_VALUES });
      const labels = usage.labels.filter(({ values }) => values.length > 0);
      const why = comesInSnapshots(usage.selection.event)
        ? "They are kept for events that add up over time, and this one is a height."
        : "These samples have none of the labels `host`, `pod`, `container` and `thread_name`.";
      const draw = () =>
        fill(
          body,
          labels.length === 0
            ? message("No hosts, pods or threads are known", why)
            : labels.map((label) => table(state, usage, label, canReplay)),
        );
      return { summary: usage.summary, notices: usage.notices, draw };
    },
  };
}

/** @param {State} state @param {Usage} usage @param {Usage["labels"][number]} label @param {boolean} canReplay */
function table(state, usage, { name, values, value_count: valueCount }, canReplay) {
  const measure = measureOf(usage);
  /** @param {number} weight @param {Node} label */
  const row = (weight, label) =>
    h(
      "tr",
      {},
      h(
        "td",
        { class: "number meter", "--fill": shareOf(weight, usage.summary.weight) },
        h("span", { class: "amount" }, measure.brief(weight)),
        " ",
        h("span", { class: "share" }, measure.percent(weight)),
      ),
      h("td", {}, label),
    );
  const rows = values.map(({ value, weight }) => {
    // Nothing is narrower than a thread, so its lines come next.
    const target = {
      ...inView(state, name === "thread_name" ? "lines" : "who"),
      label: withLabel(state.label, `${name}=${value}`),
    };
    return row(weight, h(canReplay ? "a" : "span", { href: canReplay && formatState(target), title: value }, value));
  });
  const rest = values.reduce((left, { weight }) => left - weight, usage.summary.weight);
  if (rest > 0) rows.push(row(rest, h("span", { class: "muted" }, "(others, or unknown)")));
  const title = `${TITLES[name]} · ${formatCount(valueCount)}`;
  return h(
    "section",
    { class: "scroller", "aria-label": TITLES[name] },
    h(
      "table",
      { class: "rows" },
      h("thead", {}, h("tr", {}, h("th", { class: "number counts" }, "Share"), h("th", {}, title))),
      selectableBody(rows, () => {}).element,
    ),
  );
}
