// What a selection can be compared with.
import { formatVersion } from "../format.js";
import { baseQuery, formatQuery, labelName, NO_BASE, withLabel } from "../state.js";
import { DAY_MILLIS, earlier, lastStretch, spelledRange } from "../time.js";

/** @import { Labels, Seen, Selection } from "#api" */
/** @import { State } from "../state.js" */
/** @typedef {{ text: string, group: string, value: Partial<State>, chosen: boolean }} Base */

/**
 * @param {State} state
 * @param {{ from: string, to: string }} range The selection's, in absolute times.
 * @param {Labels} labels In that range.
 * @param {Seen[]} versions In the whole history, since the last deploy's is often gone from the range.
 * @param {Seen[]} services
 * @returns {Base[]}
 */
export function baseChoices(state, range, labels, versions, services) {
  const current = formatQuery(baseQuery(state));
  /** @param {string} group @param {string} text @param {Partial<State>} change */
  const base = (group, text, change) => {
    const value = { ...NO_BASE, ...change };
    return { group, text, value, chosen: formatQuery(baseQuery({ ...state, ...value })) === current };
  };
  /** @param {string} text @param {number} byMillis */
  const shifted = (text, byMillis) => {
    const { from, to } = spelledRange(state);
    return base("Time", text, { base_from: earlier(from, byMillis), base_to: earlier(to, byMillis) });
  };
  const choices = [
    base("Time", "the range just before", {}),
    shifted("a day earlier", DAY_MILLIS),
    shifted("a week earlier", 7 * DAY_MILLIS),
    // The newest comes last, since it is the least likely base.
    ...[...versions.slice(0, -1).reverse(), ...versions.slice(-1)].flatMap((seen) => {
      const change = againstVersion(state, range, labels.versions, seen);
      return change === null ? [] : [base("Version", `version ${formatVersion(seen.name)}`, change)];
    }),
    ...labels.labels.flatMap(({ name, values }) =>
      values.flatMap((value) => {
        const change = againstLabel(state, name, value, values);
        return change === null ? [] : [base("Label", `${name}=${value}`, change)];
      }),
    ),
    ...services
      .filter(({ name }) => name !== state.service)
      .map(({ name }) => ({
        ...base("Service", `service ${name}`, { base_service: name }),
        chosen: name === state.base_service,
      })),
  ];
  return choices.some(({ chosen }) => chosen)
    ? choices
    : [{ group: "Custom", text: "custom", value: {}, chosen: true }, ...choices];
}

/**
 * A selection of all versions would contain its own base, so it narrows to the newest other one.
 * @param {State} state @param {{ from: string, to: string }} range @param {Seen[]} inRange @param {Seen} base
 */
function againstVersion(state, range, inRange, base) {
  const version = state.version ?? inRange.findLast(({ name }) => name !== base.name)?.name ?? base.name;
  if (version === base.name) return null;
  if (inRange.some(({ name }) => name === base.name)) return { version, base_version: base.name };
  const { from, to } = lastStretch(base, Date.parse(range.to) - Date.parse(range.from));
  return { version, base_version: base.name, base_from: from, base_to: to };
}

/** As for a version. @param {State} state @param {string} name @param {string} value @param {string[]} values */
function againstLabel(state, name, value, values) {
  const base = `${name}=${value}`;
  const filter =
    state.label.find((other) => labelName(other) === name) ??
    `${name}=${values.find((other) => other !== value) ?? value}`;
  return filter === base ? null : { label: withLabel(state.label, filter), base_label: [base] };
}

/** A base that also narrows the selection to a version names both. @param {State} state @param {string} text @param {Partial<State>} value */
export function offerText(state, text, { version = state.version }) {
  return version === null || version === state.version
    ? `Compare with ${text}`
    : `Compare from ${text} to ${formatVersion(version)}`;
}

/** @param {State} state */
export function isInOtherService({ service, base_service }) {
  return base_service !== null && base_service !== service;
}

/** One service's versions mean nothing in another. @param {State} state */
function baseVersion(state) {
  return state.base_version ?? (isInOtherService(state) ? null : state.version);
}

/** The state whose selection is this one's base. @param {State} state @param {Selection} base As the server chose it. @returns {State} */
export function baseState(state, { from, to, event }) {
  const hasOwnEvent = isInOtherService(state) || state.base_event !== null;
  return {
    ...state,
    ...NO_BASE,
    ...(hasOwnEvent && {
      event: state.base_event ?? event?.name ?? null,
      unit: state.base_unit,
      measure: state.base_measure,
    }),
    service: state.base_service ?? state.service,
    from,
    to,
    version: baseVersion(state),
    label: state.base_label.reduce(withLabel, state.label),
  };
}

/** The filters of each side, in words. @param {State} state */
export function sideFilters(state) {
  /** @param {string | null} service @param {string | null} version @param {string[]} labels */
  const words = (service, version, labels) => [
    ...(state.base_service === null || service === null ? [] : [service]),
    ...(version === null ? [] : [`version ${formatVersion(version)}`]),
    ...labels,
  ];
  return {
    base: words(state.base_service, baseVersion(state), state.base_label.reduce(withLabel, state.label)),
    selection: words(state.service, state.version, state.label),
  };
}
