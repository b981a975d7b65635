// Numbers as text. What is unknown shows as a dash, and what is small but present never as zero.

export const UNKNOWN = "–";

const SHORT_HASH_DIGITS = 12;
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** The same as in the terminal. @type {Map<string, [number, string][]>} */
const SCALES_BY_UNIT = new Map([
  [
    "nanoseconds",
    [
      [1, "ns"],
      [1e3, "µs"],
      [1e6, "ms"],
      [1e9, "s"],
    ],
  ],
  [
    "bytes",
    [
      [1, "B"],
      [1e3, "kB"],
      [1e6, "MB"],
      [1e9, "GB"],
      [1e12, "TB"],
    ],
  ],
]);

/** @param {number | null} count */
export function formatCount(count) {
  if (count === null) return UNKNOWN;
  return (count < 100 ? THREE_DIGITS : GROUPED).format(count);
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number | null} cores */
export function formatCores(cores) {
  return cores === null ? UNKNOWN : plural(Number(cores.toPrecision(3)), "core");
}

/** A commit's whole hash is cut to the length that the server shows beside its text. @param {string} version */
export function formatVersion(version) {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(version) ? version.slice(0, SHORT_HASH_DIGITS) : version || "(none)";
}

/** @param {number} part @param {number} whole */
export function shareOf(part, whole) {
  return whole > 0 ? part / whole : null;
}

/** @param {number | null} share From 0 to 1. */
export function formatShare(share) {
  if (share === null) return UNKNOWN;
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1) return ">99.9%";
  return `${(share * 100).toFixed(1)}%`;
}

/** A difference of two shares, in percentage points. @param {number} change */
export function formatPoints(change) {
  if (change === 0) return "0";
  const points = Math.abs(change) * 100;
  return (change > 0 ? "+" : "−") + (points < 0.005 ? "<0.01" : points.toFixed(2));
}

/** Whether its weights are shown with a prefix, as in ms or MB. @param {string} unit */
export function hasScale(unit) {
  return SCALES_BY_UNIT.has(unit);
}

/** @param {number | null} weight @param {string} unit */
export function formatWeight(weight, unit) {
  if (weight === null) return UNKNOWN;
  const scales = SCALES_BY_UNIT.get(unit);
  if (scales === undefined) return `${formatCount(weight)} ${weight === 1 ? unit.replace(/s$/, "") : unit}`;
  const rounded = Number(weight.toPrecision(3)); // Rounding comes first, so that 999.9 ms is 1 s.
  const [size, symbol] = scales.findLast(([least]) => rounded >= least) ?? scales[0];
  return `${THREE_DIGITS.format(rounded / size)} ${symbol}`;
}
