// The services side by side: what each takes now, its trend, its hottest line, and what its new version changed.
import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { formatCores, formatPoints, formatShare, formatVersion, formatWeight, shareOf, UNKNOWN } from "../format.js";
import { comesInSnapshots, measureOf } from "../measure.js";
import { layOutBars } from "../shell/timeline-layout.js";
import { functionTag, locationLink } from "../site-parts.js";
import { locationOf } from "../site.js";
import { formatState, inView, selectionQuery } from "../state.js";
import { moreRows, rowLimit, selectableBody } from "../table/rows.js";
import { formatRange, isoTime } from "../time.js";

/** @import { Overview, Site } from "#api" */
/** @import { State } from "../state.js" */
/** @import { View } from "../view.js" */
/** @typedef {Overview["services"][number]} Service */

/** Below this, a service's lines say too little about it. */
const ENOUGH_WITH_LINE = 0.8;
const TREND_PIXELS = { width: 120, height: 18 };

/** @returns {View} */
export function createOverview() {
  const body = h("div", { class: "scroller" });
  let controller = new AbortController();
  /** @type {Overview | null} */
  let drawn = null;
  let drawnCount = 0;

  /** @param {State} state @param {Overview} overview */
  function draw(state, overview) {
    const services = overview.services.slice(0, rowLimit(state));
    if (drawn === overview && drawnCount === services.length) return;
    [drawn, drawnCount] = [overview, services.length];
    controller.abort();
    controller = new AbortController();
    const findings = services.map(() => h("div", { class: "finding" }));
    const rows = services.map((service, index) =>
      row({ ...state, service: service.name }, overview, service, findings[index]),
    );
    const titles = ["Service", "Now", "Trend", "Share", "Hottest line", "With a line"];
    const head = titles.map((title, index) => h("th", { class: index % 2 === 1 && "number brief" }, title));
    fill(
      body,
      h("table", { class: "rows overview" }, h("thead", {}, h("tr", {}, head)), selectableBody(rows, () => {}).element),
      moreRows(services.length, overview.services.length),
    );
    compareVersions(state, services, findings, controller.signal);
  }

  return {
    tools: h("div", { class: "tools" }),
    body,
    close: () => controller.abort(),
    async load({ state, reader }) {
      const overview = await reader.get("overview", selectionQuery(state));
      return { summary: overview.summary, notices: overview.notices, draw: () => draw(state, overview) };
    },
  };
}

/** @param {State} state In that service. @param {Overview} overview @param {Service} service @param {HTMLElement} finding */
function row(state, overview, service, finding) {
  const { hottest, share_with_line: withLine } = service;
  const share = shareOf(service.weight, overview.summary.weight);
  return h(
    "tr",
    {},
    h("td", {}, h("a", { class: "service", href: formatState(inView(state, "flame")) }, service.name)),
    now(overview, service),
    h("td", {}, trend(overview, service)),
    h(
      "td",
      { class: "number meter", "--fill": share, title: measureOf(overview).spelled(service.weight) },
      formatShare(share),
    ),
    h(
      "td",
      {},
      hottest === null
        ? UNKNOWN
        : h(
            "div",
            { class: "line" },
            h("span", { class: "number" }, formatShare(hottest.share)),
            named(state, hottest),
          ),
      finding,
    ),
    h(
      "td",
      { class: withLine !== null && withLine < ENOUGH_WITH_LINE ? "number doubtful" : "number" },
      formatShare(withLine),
    ),
  );
}

/** @param {State} state @param {Site} site */
function named(state, site) {
  return [functionTag(site), locationOf(site) !== null && locationLink(state, site)];
}

/** Cores, or another event's amount a second, or its height. @param {Overview} overview @param {Service} service */
function now({ selection: { event }, steps, latest_step: index }, service) {
  if (index === null || event === null) return h("td", { class: "number" }, UNKNOWN);
  const { start, seconds } = steps[index];
  const when = formatRange({ from: start, to: isoTime(Date.parse(start) + 1000 * seconds) });
  const weight = service.weights[index];
  if (weight === null) return h("td", { class: "number muted", title: `Nothing was reported in ${when}` }, UNKNOWN);
  const amount = comesInSnapshots(event)
    ? formatWeight(weight, event.unit)
    : `${formatWeight(weight / seconds, event.unit)}/s`;
  return h("td", { class: "number", title: when }, service.cores === null ? amount : formatCores(service.cores));
}

/** Scaled to its own peak. A canvas, since a hundred services have thousands of bars. @param {Overview} overview @param {Service} service */
function trend({ selection, steps }, { weights }) {
  const canvas = h("canvas", { ...TREND_PIXELS, class: "trend", "aria-hidden": "true" });
  const bars = layOutBars(
    steps.map((step, index) => ({ ...step, weight: weights[index] })),
    comesInSnapshots(selection.event),
  );
  const peakRate = Math.max(...bars.map(({ rate }) => rate ?? 0));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "#7f8ca6"; // It reads in either theme, so a change of theme needs no new drawing.
  for (const { left, right, rate } of bars) {
    if (rate === null) continue;
    const heightPixels = Math.max(1, rate && (canvas.height * rate) / peakRate);
    pen.fillRect(
      left * canvas.width,
      canvas.height - heightPixels,
      Math.max(1, (right - left) * canvas.width),
      heightPixels,
    );
  }
  return canvas;
}

/**
 * One at a time, after the table is shown, since each reads two whole profiles.
 * @param {State} state @param {Service[]} services @param {HTMLElement[]} findings @param {AbortSignal} signal
 */
async function compareVersions(state, services, findings, signal) {
  for (const [index, { name, new_version: change }] of services.entries()) {
    if (change === null) continue;
    const own = { ...state, service: name };
    const diff = formatState({ ...inView(own, "diff"), ...change });
    const versions = h(
      "a",
      { class: "badge", href: diff },
      `${formatVersion(change.base_version)} → ${formatVersion(change.version)}`,
    );
    fill(findings[index], versions, h("span", { class: "muted" }, "Comparing…"));
    const growth = await request("growth", selectionQuery(own), signal).catch(() => null);
    if (signal.aborted) return;
    if (!growth?.grown || !growth.line) {
      fill(
        findings[index],
        versions,
        h("span", { class: "muted" }, growth ? "Nothing grew beyond noise" : "They could not be compared"),
      );
      continue;
    }
    const { change: points, compared } = growth.grown;
    const title = compared === "whole function" ? "Its function grew by this much, and this is its hottest line" : null;
    fill(
      findings[index],
      versions,
      h("a", { class: "grew", href: diff, title }, `${formatPoints(points)} points`),
      named({ ...own, version: change.version }, growth.line),
    );
  }
}
