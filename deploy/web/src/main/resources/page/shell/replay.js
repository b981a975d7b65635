// When a selection is resolved again from Kafka, and the progress of that.
import { request, urlOf } from "../api.js";
import { byId, fill, h } from "../dom.js";
import { formatQuery, labelName } from "../state.js";
import { lengthMillisOf, MINUTE_MILLIS } from "../time.js";

/** @import { Labels } from "#api" */
/** @import { Query, State } from "../state.js" */

const POLL_MILLIS = 400;

/** @type {{ key: string, url: string } | null} */
let underWay = null;

/**
 * What the state's `replay` should be: "true" stays as the reader chose it, and "auto" lasts for as long as it is needed.
 * @param {State} state @param {Labels} kept @param {number} nowMillis
 */
export function replayFor(state, kept, nowMillis) {
  if (state.replay === "true") return "true";
  const lacksLabel = [...state.label, ...state.base_label].some((filter) =>
    kept.labels.every(({ name }) => name !== labelName(filter)),
  );
  return lacksLabel || lengthMillisOf(state, nowMillis) < MINUTE_MILLIS ? "auto" : null;
}

/** The server runs one replay at a time, so one that the reader has left must not go on. @param {Query} selection */
export function cancelOtherReplay(selection) {
  if (underWay !== null && underWay.key !== formatQuery(selection)) cancel();
}

function cancel() {
  if (underWay !== null) fetch(underWay.url, { method: "DELETE" }).catch(() => {});
  underWay = null;
}

/**
 * Shows the progress until the answer has come.
 * @template T
 * @param {Query} selection @param {Promise<T>} answer
 */
export async function watchReplay(selection, answer) {
  const own = (underWay = { key: formatQuery(selection), url: urlOf("replay", selection) });
  const bar = h("progress", { "aria-label": "Replay" });
  const notice = h(
    "p",
    { class: "replaying" },
    "Resolving these samples again",
    bar,
    h("button", { onclick: cancel }, "Cancel"),
  );
  const poll = async () => {
    const progress = await request("replay", selection, null).catch(() => null);
    if (underWay !== own) return;
    if (progress?.records) Object.assign(bar, { max: progress.records, value: progress.read_records });
    timer = setTimeout(poll, POLL_MILLIS);
  };
  let timer = setTimeout(poll, POLL_MILLIS);
  fill(byId("notices"), notice);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    notice.remove();
    if (underWay === own) underWay = null;
  }
}
