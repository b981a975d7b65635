// What the URL holds. Its parameters have the API's names, and null stands for one that is absent.
import { withoutUnixMillis } from "./time.js";

/** Each one's key is its index. */
export const VIEWS = /** @type {const} */ ([
  "overview",
  "flame",
  "lines",
  "functions",
  "files",
  "source",
  "diff",
  "packages",
  "who",
]);

const SELECTION = /** @type {const} */ (["from", "to", "event", "unit", "measure", "version", "replay"]);
const BASE = /** @type {const} */ ([
  "base_service",
  "base_from",
  "base_to",
  "base_version",
  "base_event",
  "base_unit",
  "base_measure",
]);
const OF_ONE_VIEW = /** @type {const} */ ([
  "by",
  "count",
  "sort",
  "limit",
  "search",
  "zoom",
  "runtime",
  "row",
  "file",
  "line",
  "column",
  "function",
]);
/** A link from a tracer may give these as parameters of their own. */
const TRACE_LABELS = ["trace_id", "span_id"];
const SINGLES = /** @type {const} */ (["service", "skip", ...SELECTION, ...BASE, ...OF_ONE_VIEW]);

/** @typedef {(typeof VIEWS)[number]} ViewName */
/** @typedef {Record<(typeof SINGLES)[number], string | null> & { view: ViewName, label: string[], base_label: string[] }} State */
/** @typedef {Record<string, string | number | string[] | null>} Query */

/** @type {Partial<State>} */
export const NO_BASE = { ...Object.fromEntries(BASE.map((name) => [name, null])), base_label: [] };
/** @type {Partial<State>} */
export const NO_FILTERS = { event: null, unit: null, measure: null, version: null, label: [], replay: null };

/** @param {string} search @returns {State} */
export function parseState(search) {
  const parameters = new URLSearchParams(search);
  return /** @type {State} */ ({
    ...Object.fromEntries(SINGLES.map((name) => [name, parameters.get(name)])),
    from: withoutUnixMillis(parameters.get("from")),
    to: withoutUnixMillis(parameters.get("to")),
    view:
      VIEWS.find((view) => view === parameters.get("view")) ??
      (["service", ...TRACE_LABELS].some((name) => parameters.has(name)) ? "flame" : "overview"),
    label: [
      ...parameters.getAll("label"),
      ...TRACE_LABELS.flatMap((name) => parameters.getAll(name).map((id) => `${name}=${id}`)),
    ],
    base_label: parameters.getAll("base_label"),
  });
}

/** @param {State} state */
export function formatState({ service, view, ...rest }) {
  return `?${formatQuery({ service, view, ...rest })}`;
}

/** An empty value is kept, since the API takes it for "has none". @param {Query} query */
export function formatQuery(query) {
  return Object.entries(query)
    .flatMap(([name, values]) => [values ?? []].flat().map((value) => `${name}=${encode(String(value))}`))
    .join("&");
}

/** Leaves paths and times legible. @param {string} text */
function encode(text) {
  return new URLSearchParams({ v: text }).toString().slice(2).replaceAll("%2F", "/").replaceAll("%3A", ":");
}

/** Another view of the same selection and base. @param {State} state @param {ViewName} view @returns {State} */
export function inView(state, view) {
  return { ...state, ...Object.fromEntries(OF_ONE_VIEW.map((name) => [name, null])), view };
}

/** Filters, files and rows mean nothing in another service. @param {State} state @param {string | null} service Null for all. @returns {State} */
export function inService(state, service) {
  const view = service !== null && state.view === "overview" ? "flame" : state.view;
  return { ...inView(state, view), ...NO_FILTERS, ...NO_BASE, service };
}

/** The overview is of all services, and keeps only the event and the time range. @param {State} state @param {ViewName} view @returns {State} */
export function onTab(state, view) {
  if (view !== "overview" || state.service === null) return inView(state, view);
  return { ...inService(inView(state, view), null), event: state.event, unit: state.unit, measure: state.measure };
}

/** @param {State} state @returns {Query} */
export function selectionQuery({ service, from, to, event, unit, measure, version, label, replay }) {
  return { service, from, to, event, unit, measure, version, label, replay: replay && "true" };
}

/** @param {State} state @returns {Query} */
export function baseQuery(state) {
  return { ...Object.fromEntries(BASE.map((name) => [name, state[name]])), base_label: state.base_label };
}

/** @param {string} filter `NAME=VALUE` */
export function labelName(filter) {
  return filter.split("=", 1)[0];
}

/** Puts a filter in place of any on the same name. @param {string[]} filters @param {string} filter */
export function withLabel(filters, filter) {
  return [...filters.filter((other) => labelName(other) !== labelName(filter)), filter];
}

/**
 * @template {string} T
 * @param {string | null} value @param {readonly T[]} allowed The first is the default.
 */
export function oneOf(value, allowed) {
  return allowed.find((candidate) => candidate === value) ?? allowed[0];
}

/** @param {string | null} text */
export function positiveInteger(text) {
  return text !== null && /^[1-9]\d{0,8}$/.test(text) ? Number(text) : null;
}

/** A short name for a row or a frame, which outlasts changes to the counts. FNV-1a. @param {string} text */
export function hashText(text) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}
