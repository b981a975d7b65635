// Time ranges as the API spells them, and times as the reader's clock shows them.

/** @typedef {{ from: string | null, to: string | null }} Range */

export const MINUTE_MILLIS = 60_000;
export const HOUR_MILLIS = 60 * MINUTE_MILLIS;
export const DAY_MILLIS = 24 * HOUR_MILLIS;

/** @type {Record<string, number>} */
const MILLIS_BY_SUFFIX = { d: DAY_MILLIS, h: HOUR_MILLIS, m: MINUTE_MILLIS, s: 1000 };

const RELATIVE_TIME = /^now(?:-(\d+)([smhd]))?$/;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:\d\d)$/;
const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d?\d:\d\d(?::\d\d)?))?$/;

const DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric" });
const DAY_AND_YEAR = new Intl.DateTimeFormat("en-US", { dateStyle: "medium" });
const MINUTE = new Intl.DateTimeFormat("en-US", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const SECOND = new Intl.DateTimeFormat("en-US", { timeStyle: "medium", hourCycle: "h23" });

/** @param {number} millis */
export function isoTime(millis) {
  return new Date(millis).toISOString().replace(/\.\d+Z$/, "Z");
}

/** A time relative to now stays so, and a shared link with it. @param {string} time @param {number} byMillis */
export function earlier(time, byMillis) {
  const relative = RELATIVE_TIME.exec(time);
  if (relative === null) return Number.isNaN(Date.parse(time)) ? time : isoTime(Date.parse(time) - byMillis);
  const agoMillis = byMillis + (relative[1] ? Number(relative[1]) * MILLIS_BY_SUFFIX[relative[2]] : 0);
  const suffix = Object.keys(MILLIS_BY_SUFFIX).find((key) => agoMillis % MILLIS_BY_SUFFIX[key] === 0) ?? "s";
  return `now-${Math.round(agoMillis / MILLIS_BY_SUFFIX[suffix])}${suffix}`;
}

/** Fills in the API's defaults. @param {Range} range */
export function spelledRange({ from, to }) {
  return { from: from ?? earlier(to ?? "now", HOUR_MILLIS), to: to ?? "now" };
}

/** NaN if one of its times is none. @param {Range} range @param {number} nowMillis */
export function lengthMillisOf(range, nowMillis) {
  const [fromMillis, toMillis] = Object.values(spelledRange(range)).map((time) => {
    const relative = RELATIVE_TIME.exec(time);
    if (relative === null) return Date.parse(time);
    return nowMillis - (relative[1] ? Number(relative[1]) * MILLIS_BY_SUFFIX[relative[2]] : 0);
  });
  return toMillis - fromMillis;
}

/** Grafana's links give times in Unix milliseconds. @param {string | null} time */
export function withoutUnixMillis(time) {
  return time !== null && /^\d{13}$/.test(time) ? new Date(Number(time)).toISOString() : time;
}

/** The end of what was seen, no longer than `maxMillis`. @param {{ first: string, last: string }} seen @param {number} maxMillis */
export function lastStretch({ first, last }, maxMillis) {
  return { from: isoTime(Math.max(Date.parse(first), Date.parse(last) - maxMillis)), to: last };
}

/**
 * Moves each end by a multiple of the range's length, and stops at the end of the present minute. The history counts whole
 * minutes, and would widen a range that ends within one.
 * @param {{ from: string, to: string }} range In absolute times.
 * @param {number} startLengths @param {number} endLengths @param {number} nowMillis
 */
export function movedRange({ from, to }, startLengths, endLengths, nowMillis) {
  const [fromMillis, toMillis] = [Date.parse(from), Date.parse(to)];
  const lengthMillis = toMillis - fromMillis;
  const endMillis = toMillis + endLengths * lengthMillis;
  const excessMillis = Math.max(
    0,
    endMillis - Math.max(Math.ceil(nowMillis / MINUTE_MILLIS) * MINUTE_MILLIS, toMillis),
  );
  return {
    from: isoTime(fromMillis + startLengths * lengthMillis - excessMillis),
    to: isoTime(endMillis - excessMillis),
  };
}

/** A time of the API's as it is typed, on the reader's clock. One that is relative to now stays as it is. @param {string} time */
export function typedTime(time) {
  const date = new Date(time);
  if (!ZONED_TIME.test(time) || Number.isNaN(date.getTime())) return time;
  const shifted = isoTime(date.getTime() - date.getTimezoneOffset() * MINUTE_MILLIS);
  return shifted.replace("T", " ").replace(/(:00)?Z$/, "");
}

/** What was typed, as the API spells it. With no zone it is on the reader's clock. Null if there is no such time. @param {string} text */
export function parseTypedTime(text) {
  if (RELATIVE_TIME.test(text)) return text;
  if (ZONED_TIME.test(text)) return Number.isNaN(Date.parse(text)) ? null : text.replace(" ", "T");
  const [, day, clock = "00:00"] = LOCAL_TIME.exec(text) ?? [];
  if (day === undefined) return null;
  const local = `${day}T${clock.replace(/^\d:/, "0$&")}`;
  if (Number.isNaN(Date.parse(local))) return null;
  const time = isoTime(Date.parse(local));
  // A date such as February 30, or an hour that summer time skips, would silently become another.
  return `${typedTime(time).replace(" ", "T")}:00`.startsWith(local) ? time : null;
}

/** The name of the reader's zone, such as Europe/Berlin. */
export function zoneName() {
  return MINUTE.resolvedOptions().timeZone;
}

/** To the second, with the day unless that is today. @param {number} millis */
export function formatMoment(millis) {
  return formatDay(millis) === formatDay(Date.now()) ? SECOND.format(millis) : formatTime(millis);
}

/** @param {number} millis */
export function formatDay(millis) {
  return (new Date(millis).getFullYear() === new Date().getFullYear() ? DAY : DAY_AND_YEAR).format(millis);
}

/** @param {number} millis */
export function formatClock(millis) {
  return (millis % MINUTE_MILLIS === 0 ? MINUTE : SECOND).format(millis);
}

/** @param {number} millis */
export function formatTime(millis) {
  return `${formatDay(millis)}, ${formatClock(millis)}`;
}

/** @param {{ from: string, to: string }} range In absolute times. */
export function formatRange({ from, to }) {
  const [fromMillis, toMillis] = [Date.parse(from), Date.parse(to)];
  const sameDay = toMillis - fromMillis < DAY_MILLIS && formatDay(fromMillis) === formatDay(toMillis);
  return `${formatTime(fromMillis)} – ${sameDay ? formatClock(toMillis) : formatTime(toMillis)}`;
}
