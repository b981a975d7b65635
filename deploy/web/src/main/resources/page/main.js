// Turns the URL into requests, and their answers into the page.
import { currentSnapshot, dropSnapshot, Reader } from "./api.js";
import { createDiffView } from "./diff/view.js";
import { byId, fill, h, prose } from "./dom.js";
import { createFlameView } from "./flame/view.js";
import { createOverview } from "./overview/view.js";
import { amend, currentState, startRouter } from "./router.js";
import { drawExtras, drawSnapshotTime } from "./shell/extras.js";
import { focusView, startShortcuts } from "./shell/keys.js";
import { failed, noSamples, noServices, unknownService } from "./shell/messages.js";
import { drawPicker, drawRange } from "./shell/picker.js";
import { drawQuality } from "./shell/quality.js";
import { cancelOtherReplay, replayFor, watchReplay } from "./shell/replay.js";
import { drawTabs } from "./shell/tabs.js";
import { drawTimeline } from "./shell/timeline.js";
import { createSourceView } from "./source/view.js";
import { formatQuery, selectionQuery } from "./state.js";
import { createTableView } from "./table/view.js";
import { createWhoView } from "./who/view.js";

/** @import { Seen } from "#api" */
/** @import { State, ViewName } from "./state.js" */
/** @import { Loaded, View } from "./view.js" */
/**
 * @typedef {{ status: "loading" }
 *   | { status: "failed", error: unknown }
 *   | { status: "empty", message: HTMLElement, notices: string[], mayFill: boolean, loaded?: Loaded }
 *   | { status: "ready", notices: string[], loaded: Loaded }} Outcome
 */

const EMPTY_POLL_MILLIS = 3000;

/** @type {Record<ViewName, () => View>} */
const CREATORS = {
  overview: createOverview,
  flame: createFlameView,
  lines: () => createTableView(["line"]),
  functions: () => createTableView(["function"]),
  files: () => createTableView(["file"]),
  source: createSourceView,
  diff: createDiffView,
  packages: () => createTableView(["package", "module", "service"]),
  who: createWhoView,
};

/** @type {{ name: ViewName, view: View } | null} */
let open = null;
let reader = new Reader();
let readerKey = "";
let latestUpdate = 0;
let pollTimer = 0;
let serviceCount = 0;

/** @param {ViewName} name */
function openView(name) {
  if (open?.name !== name) {
    open?.view.close?.();
    open = { name, view: CREATORS[name]() };
    fill(byId("tools"), open.view.tools);
    fill(byId("view"));
  }
  return open.view;
}

async function update() {
  const state = currentState();
  const thisUpdate = ++latestUpdate;
  const isCurrent = () => thisUpdate === latestUpdate;
  clearTimeout(pollTimer);
  cancelOtherReplay(selectionQuery(state));
  const key = formatQuery({ ...selectionQuery(state), view: state.view });
  if (key !== readerKey) {
    reader.close();
    [reader, readerKey] = [new Reader(), key];
  }
  const view = openView(state.view);
  drawTabs(state, serviceCount);
  show({ status: "loading" }, state, view);
  try {
    const outcome = await load(state, view, isCurrent);
    if (isCurrent()) show(outcome, state, view);
  } catch (error) {
    if (isCurrent()) show({ status: "failed", error }, state, view);
  }
}

function refresh() {
  dropSnapshot();
  readerKey = "";
  update();
}

/**
 * Draws the picker and the timeline as soon as it can, since they are the way out of a slow or a failed view.
 * @param {State} state @param {View} view @param {() => boolean} isCurrent
 * @returns {Promise<Outcome>}
 */
async function load(state, view, isCurrent) {
  const { services, snapshot, can_replay: canReplay, notices } = await currentSnapshot();
  if (!isCurrent()) return { status: "loading" };
  const nowMillis = Date.parse(snapshot.time);
  drawSnapshotTime(nowMillis);
  drawTabs(state, (serviceCount = services.length));
  if (state.service === null && services.length === 1) {
    amend({ service: services[0].name, view: state.view === "overview" ? "flame" : state.view });
    return { status: "loading" };
  }
  const service = state.service === null ? allOf(services) : services.find(({ name }) => name === state.service);
  if (service === undefined) {
    drawPicker(state, services, null, null);
    drawRange(state, null, null, nowMillis, false);
    drawTimeline(null);
    return {
      status: "empty",
      message: services.length === 0 ? noServices() : unknownService(state, services),
      notices,
      mayFill: true,
    };
  }

  const [labels] = await Promise.allSettled([
    reader.get("labels", { service: state.service, from: state.from, to: state.to }),
  ]);
  if (!isCurrent()) return { status: "loading" };
  const replay = canReplay && labels.status === "fulfilled" ? replayFor(state, labels.value, nowMillis) : null;
  if (replay !== state.replay) {
    amend({ replay });
    return { status: "loading" };
  }
  const query = selectionQuery(state);
  const steps = reader.get("timeline", { ...query, by: state.service === null ? "service" : "version" });
  /** @type {<T>(answer: Promise<T>) => Promise<T>} */
  const watched = (answer) => (replay === null ? answer : watchReplay(query, answer));
  const [timeline] = await Promise.allSettled([watched(steps)]);
  if (!isCurrent()) return { status: "loading" };
  const selection = timeline.status === "fulfilled" ? timeline.value.selection : null;
  drawPicker(state, services, labels.status === "fulfilled" ? labels.value : null, selection?.event ?? null);
  drawRange(state, service, selection, nowMillis, canReplay);
  drawTimeline(timeline.status === "fulfilled" ? timeline.value : null);
  if (labels.status === "rejected") throw labels.reason;
  if (timeline.status === "rejected") throw timeline.reason;

  const { event } = timeline.value.selection;
  const loaded = { ...(await watched(view.load({ state, reader, services, canReplay, labels: labels.value }))), event };
  const allNotices = [...new Set([labels.value.notices, timeline.value.notices, loaded.notices].flat())];
  if (loaded.summary.samples > 0) return { status: "ready", notices: allNotices, loaded };
  const mayFill = replay === null && Date.parse(timeline.value.selection.to) >= nowMillis;
  return { status: "empty", message: noSamples(state, service, labels.value), notices: allNotices, mayFill, loaded };
}

/** The time that they have together. @param {Seen[]} services @returns {Seen | undefined} */
function allOf(services) {
  const times = services.flatMap(({ first, last }) => [first, last]).sort();
  return times.length === 0 ? undefined : { name: "", first: times[0], last: times[times.length - 1] };
}

/** @param {Outcome} outcome @param {State} state @param {View} view */
function show(outcome, state, view) {
  const main = byId("view");
  document.body.dataset.status = outcome.status;
  main.ariaBusy = String(outcome.status === "loading");
  if (outcome.status === "loading") return;

  const notices = outcome.status === "failed" ? [] : outcome.notices;
  fill(
    byId("notices"),
    notices.map((notice) => h("p", {}, prose(notice))),
  );
  drawQuality(outcome.status === "failed" ? null : (outcome.loaded ?? null));
  if (outcome.status !== "ready" && view.tools.contains(document.activeElement)) main.focus();
  view.tools.hidden = outcome.status !== "ready";
  switch (outcome.status) {
    case "failed":
      readerKey = ""; // A failure is no answer to keep.
      fill(main, failed(outcome.error, state, refresh));
      break;
    case "empty":
      if (!main.firstChild?.isEqualNode(outcome.message)) fill(main, outcome.message); // A command may be half selected.
      if (outcome.mayFill) pollTimer = setTimeout(refreshIfIdle, EMPTY_POLL_MILLIS);
      break;
    case "ready":
      if (!view.body.isConnected) fill(main, view.body);
      outcome.loaded.draw();
      // These two hold the focus only while a view is on its way.
      if (document.activeElement === main || document.activeElement === byId("tools")) focusView();
      break;
  }
}

/** A redraw would close an open menu, or drop a range that is being selected. */
function refreshIfIdle() {
  if (document.hidden || document.querySelector(":popover-open, select:focus, .brush:not([hidden])")) {
    pollTimer = setTimeout(refreshIfIdle, EMPTY_POLL_MILLIS);
  } else {
    refresh();
  }
}

drawExtras(refresh);
startShortcuts(refresh);
startRouter(update);
update();
