// The controls for the selection. A value from the URL is offered even if the range lacks it, so they never misstate it.
import { dropdown, iconButton, rangeEditor, segments } from "../controls.js";
import { byId, fill, h } from "../dom.js";
import { formatVersion } from "../format.js";
import { currentState, go } from "../router.js";
import { formatQuery, inService, selectionQuery, withLabel } from "../state.js";
import { formatRange, movedRange, spelledRange } from "../time.js";

/** @import { Labels, Seen, Selection } from "#api" */
/** @import { State } from "../state.js" */

const PRESETS = ["15m", "1h", "6h", "1d", "7d"];

/** @type {{ key: string, labels: Labels | null } | null} */
let drawn = null;

/** @param {State} state @param {Seen[]} services @param {Labels | null} labels @param {Selection["event"]} shown The event that was read. */
export function drawPicker(state, services, labels, shown) {
  const key = formatQuery(selectionQuery(state));
  if (labels !== null && drawn?.labels === labels && drawn.key === key) return;
  drawn = { key, labels };
  if (services.length === 0) {
    fill(byId("picker"));
    return;
  }
  const names = including(
    services.map(({ name }) => name),
    state.service,
  );
  const choices = [...(services.length > 1 ? [null] : []), ...names].map((name) => ({
    text: name ?? "all services",
    value: name,
    chosen: name === state.service,
  }));
  fill(
    byId("picker"),
    dropdown("Service", choices, (name) => go(inService(currentState(), name))),
    eventPicker(state, labels?.events ?? [], shown),
    versionPicker(state, state.service === null ? [] : (labels?.versions ?? [])),
    labelPicker(state, labels?.labels ?? []),
  );
}

/** @param {string[]} values @param {string | null} value */
function including(values, value) {
  return value === null || values.includes(value) ? values : [...values, value];
}

/**
 * The server picks the event among those that pass the filters, so only its answer tells which one is shown.
 * @param {State} state @param {Labels["events"]} events @param {Selection["event"]} shown
 */
function eventPicker(state, events, shown) {
  const wanted = shown === null ? state : { event: shown.name, unit: shown.unit, measure: shown.measure };
  const current = events.find(
    ({ name, unit, measure }) =>
      (wanted.event ?? name) === name && (wanted.unit ?? unit) === unit && (wanted.measure ?? measure) === measure,
  );
  /** @type {{ text: string, value: Partial<State>, chosen: boolean }[]} */
  const choices = events.map((event) => {
    const namesakes = events.filter((other) => other !== event && other.name === event.name);
    const unit = namesakes.length > 0 ? event.unit : null;
    const measure = namesakes.some((other) => other.unit === event.unit) ? event.measure : null;
    const detail = event.measure === "since start" ? event.measure : unit;
    const text = detail === null ? event.name : `${event.name} (${detail})`;
    return { text, value: { event: event.name, unit, measure }, chosen: event === current };
  });
  if (current === undefined && wanted.event !== null) {
    choices.push({
      text: wanted.event,
      value: { event: wanted.event, unit: wanted.unit, measure: wanted.measure },
      chosen: true,
    });
  }
  return choices.length > 0 && dropdown("Event", choices, go);
}

/** @param {State} state @param {Seen[]} versions */
function versionPicker(state, versions) {
  const names = including(versions.map(({ name }) => name).reverse(), state.version);
  if (state.version === null && !names.some(Boolean)) return null;
  const choices = [null, ...names].map((version) => ({
    text: version === null ? "all" : formatVersion(version),
    value: { version },
    chosen: version === state.version,
  }));
  return dropdown("Version", choices, go);
}

/** @param {State} state @param {Labels["labels"]} labels */
function labelPicker(state, labels) {
  const chips = state.label.map((filter) => {
    const onclick = () => go({ label: state.label.filter((other) => other !== filter) });
    return h(
      "button",
      { class: "chip", "aria-label": `Remove the filter ${filter}`, onclick },
      h("span", { class: "clip" }, filter),
      "×",
    );
  });
  const choices = labels.flatMap(({ name, values }) =>
    values.map((value) => ({
      text: value || "(none)",
      group: name,
      value: withLabel(state.label, `${name}=${value}`),
      chosen: false,
    })),
  );
  const prompt = { text: "add…", value: state.label, chosen: true };
  const add = choices.length > 0 && dropdown("Label", [prompt, ...choices], (label) => go({ label }));
  if (add) add.classList.add("narrow");
  return [add, ...chips];
}

/** @param {State} state @param {Seen | null} service @param {Selection | null} selection @param {number} nowMillis @param {boolean} canReplay */
export function drawRange(state, service, selection, nowMillis, canReplay) {
  if (service === null) {
    fill(byId("range"));
    return;
  }
  const range = spelledRange(state);
  /** @param {string} text @param {string} title @param {string} from @param {string} to */
  const preset = (text, title, from, to) => ({
    text,
    title,
    value: { from, to: to === "now" ? null : to },
    chosen: range.from === from && range.to === to,
  });
  const presets = [
    ...PRESETS.map((length) => preset(length, `The last ${length}`, `now-${length}`, "now")),
    preset("All", "From the first samples to the last", service.first, service.last),
  ];
  /** @param {string} glyph @param {string} label @param {number} startLengths @param {number} endLengths */
  const mover = (glyph, label, startLengths, endLengths) =>
    selection && iconButton(glyph, label, () => go(movedRange(selection, startLengths, endLengths, nowMillis)));
  const text = selection === null ? "Time range" : formatRange(selection);
  const [edit, editor] = rangeEditor("range-editor", [text], range.from, range.to, (from, to) => go({ from, to }));
  fill(
    byId("range"),
    segments("Presets", presets, go),
    h(
      "div",
      { class: "joined" },
      mover("‹", "Earlier", -1, -1),
      edit,
      mover("›", "Later", 1, 1),
      mover("−", "Widen the range", -1, 1),
    ),
    editor,
    canReplay && replayButton(state),
  );
}

/** @param {State} state */
function replayButton({ replay }) {
  const label =
    replay === "auto" ? "This selection is resolved again from Kafka" : "Resolve the samples again, to the second";
  const button = iconButton("⟲", label, () => go({ replay: replay === null ? "true" : null }));
  return Object.assign(button, { ariaPressed: String(replay !== null) });
}
