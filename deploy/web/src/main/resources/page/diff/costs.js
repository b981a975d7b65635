// Absolute figures of a diff, and what the diff comes to, as text.
import { formatCount, formatWeight, hasScale } from "../format.js";

/** @import { Diff, DiffRow } from "#api" */
/** @typedef {NonNullable<DiffRow["cores"]>} Cost */
/** @typedef {{ name: string, of: (row: Diff | DiffRow) => Cost | null, format: (value: number) => string }} Gauge */

/** @param {number} cores */
export function formatCores(cores) {
  if (cores === 0) return "0";
  return cores < 0.0005 ? "<0.001" : cores.toFixed(cores < 1 ? 3 : 2);
}

/** @param {number} change @param {(size: number) => string} format */
export function signed(change, format) {
  return change === 0 ? "0" : (change > 0 ? "+" : "−") + format(Math.abs(change));
}

/** Those that the diff has. Cores come first, since they alone compare sides of any length. @param {Diff} diff @returns {Gauge[]} */
export function gaugesOf(diff) {
  const { unit = "", measure = "" } = diff.selection.event ?? {};
  /** @type {Gauge[]} */
  const gauges = [
    { name: "Cores", of: ({ cores }) => cores, format: formatCores },
    {
      name:
        measure === "cpu time" ? "CPU time" : measure === "time" ? "Time" : unit === "samples" ? "Samples" : "Amount",
      of: ({ weight }) => weight,
      format: (weight) => (hasScale(unit) ? formatWeight(weight, unit) : formatCount(weight)),
    },
  ];
  return gauges.filter((gauge) => gauge.of(diff) !== null);
}

/** Whether the sides' lengths turn one of cores and CPU time up and the other down. @param {Diff} diff */
export function gaugesDisagree({ cores, weight }) {
  return cores !== null && weight !== null && !cores.noise && !weight.noise && cores.change * weight.change < 0;
}

/** @param {Cost} cost Of a whole side, and so never from zero. */
export function formatGrowth({ base, change }) {
  return signed(
    (change / base) * 100,
    (percent) => `${percent < 0.05 ? "<0.1" : percent.toFixed(percent < 10 ? 1 : 0)}%`,
  );
}

/** The classes that colour a change. @param {{ change: number, noise: boolean | null }} figure */
export function directionOf({ change, noise }) {
  return `${change > 0 ? "grew" : "shrank"}${noise ? " noise" : ""}`;
}

/** For a diff that has rows. @param {Diff} diff */
export function verdictOf(diff) {
  if (diff.rows.some(({ noise }) => noise === null)) return "The noise is unknown";
  const real = diff.rows.filter(({ noise }) => !noise);
  if (real.length === 0) {
    const changed = gaugesOf(diff).find((gauge) => gauge.of(diff)?.noise === false);
    const whole = changed?.of(diff);
    return changed && whole
      ? `${changed.name} ${whole.change > 0 ? "rose" : "fell"} evenly: no share changed beyond noise`
      : "Sampling noise explains every change";
  }
  const grownCount = real.filter(({ change }) => change > 0).length;
  const isCut = real.length === diff.rows.length && diff.rows.length < diff.row_count;
  return `${isCut ? "Of these rows, " : ""}${grownCount} grew and ${real.length - grownCount} shrank beyond noise`;
}
