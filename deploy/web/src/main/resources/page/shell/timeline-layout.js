// The timeline's geometry. Positions are fractions of its width and height.
import { formatCores, formatWeight, plural } from "../format.js";
import { DAY_MILLIS, HOUR_MILLIS, MINUTE_MILLIS } from "../time.js";

/** @import { Timeline } from "#api" */
/** @typedef {{ fromMillis: number, toMillis: number, left: number, right: number, amount: number | null, rate: number | null }} Bar */

const TICK_MILLIS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MILLIS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MILLIS),
  ...[1, 2, 7, 14, 28, 91, 364].map((days) => days * DAY_MILLIS),
];

/** A sum is drawn as its amount a second, since steps differ in length. @param {Timeline["steps"]} steps @param {boolean} areHeights @returns {Bar[]} */
export function layOutBars(steps, areHeights) {
  if (steps.length === 0) return [];
  const startMillis = Date.parse(steps[0].start);
  const last = steps[steps.length - 1];
  const lengthMillis = Date.parse(last.start) + last.seconds * 1000 - startMillis;
  return steps.map((step) => {
    const fromMillis = Date.parse(step.start);
    const toMillis = fromMillis + step.seconds * 1000;
    const amount = step.weight;
    return {
      fromMillis,
      toMillis,
      left: (fromMillis - startMillis) / lengthMillis,
      right: (toMillis - startMillis) / lengthMillis,
      amount,
      rate: amount === null || areHeights ? amount : amount / step.seconds,
    };
  });
}

/**
 * Gives the chart its scale. The history does not know the peak within a bar, so this names only what the bar stands for.
 * @param {Bar[]} bars @param {Timeline["selection"]["event"]} event
 */
export function describeTallest(bars, event) {
  const { amount, fromMillis, toMillis } = bars.reduce((a, b) => ((b.rate ?? 0) > (a.rate ?? 0) ? b : a));
  if (event === null || !amount) return null;
  const weight = formatWeight(amount, event.unit);
  const minutes = (toMillis - fromMillis) / MINUTE_MILLIS;
  const whole = minutes % 60 === 0 ? plural(minutes / 60, "hour") : plural(minutes, "minute");
  const length = Number.isInteger(minutes) ? whole : plural((toMillis - fromMillis) / 1000, "second");
  if (event.measure === "cpu time")
    return `Tallest bar: ${formatCores(coresOf(amount, toMillis - fromMillis))}, or ${weight} in ${length}`;
  if (event.measure === "since start") return `Tallest bar: ${weight} since the start`;
  return `Tallest bar: ${weight}${event.measure === "level" ? ", the mean of" : " in"} ${length}`;
}

/** @param {number} cpuNanos @param {number} lengthMillis */
export function coresOf(cpuNanos, lengthMillis) {
  return cpuNanos / 1e6 / lengthMillis;
}

/**
 * A bar's colours, from the bottom. What the parts leave is that of all the others.
 * @param {Timeline["parts"]} parts @param {number} index The bar's. @param {number} amount
 */
export function stackOf(parts, index, amount) {
  let below = 0;
  const stops = parts.map(({ weights }, part) => {
    below += (weights[index] ?? 0) / amount;
    return `var(--part-${part}) 0 ${(100 * below).toFixed(2)}%`;
  });
  return `linear-gradient(to top, ${stops.join(", ")}, var(--bar) 0)`;
}

/** The nearest bar's index, so that a drag may leave the chart. @param {Bar[]} bars @param {number} position */
export function barAt(bars, position) {
  const index = bars.findIndex(({ right }) => position < right);
  return index === -1 ? bars.length - 1 : index;
}

/**
 * Round times on the reader's clock.
 * @param {number} fromMillis @param {number} toMillis @param {number} maxCount @param {number} zoneMillis Ahead of UTC.
 */
export function layOutTicks(fromMillis, toMillis, maxCount, zoneMillis) {
  const lengthMillis = toMillis - fromMillis;
  const gapMillis = TICK_MILLIS.find((gap) => lengthMillis / gap <= maxCount) ?? lengthMillis / maxCount;
  const ticks = [];
  const firstMillis = Math.ceil((fromMillis + zoneMillis) / gapMillis) * gapMillis - zoneMillis;
  for (let millis = firstMillis; millis < toMillis; millis += gapMillis) {
    const isDay = gapMillis >= DAY_MILLIS || (millis + zoneMillis) % DAY_MILLIS === 0;
    ticks.push({ millis, left: (millis - fromMillis) / lengthMillis, isDay });
  }
  return ticks;
}
