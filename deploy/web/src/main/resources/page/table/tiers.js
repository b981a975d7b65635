// How the counts of a row or a line split between the kinds and tiers of its code.
import { h } from "../dom.js";
import { kindColour } from "../kinds.js";
import { swatch } from "../site-parts.js";
import { breakdown } from "./counts.js";

/** @import { Counts, Tiers } from "#api" */
/** @import { CountName, Measure } from "../measure.js" */
/** @typedef {Counts & { tiers: Tiers }} Split */
/** @typedef {{ measure: Measure, count: CountName, tierColour: (code: Tiers[number]) => string }} TierScale */

const MIN_OWN_SHARE = 0.1; // Below it, a few samples from the warm-up would name the tier.

/** Tiers of one kind, such as Maglev and TurboFan, get shades of its colour. @param {Split[]} rows */
export function tierColours(rows) {
  /** @type {Map<string, (string | null)[]>} */
  const tiersByKind = new Map();
  for (const { kind, tier } of rows.flatMap(({ tiers }) => tiers))
    tiersByKind.set(kind, [...new Set(tiersByKind.get(kind)).add(tier)].sort().reverse());
  /** @param {{ kind: string, tier: string | null }} code */
  return ({ kind, tier }) => {
    const shade = Math.min(2, tiersByKind.get(kind)?.indexOf(tier) ?? 0);
    return `color-mix(in oklab, ${kindColour(kind)}, var(--text) ${shade * 35}%)`;
  };
}

/** The largest first. A row that mostly calls is split by its total. @param {Split} row @param {TierScale} scale */
function tierAmounts(row, { measure, count: chosen }) {
  const count = measure.of(row, chosen) >= measure.of(row, "total") * MIN_OWN_SHARE ? chosen : "total";
  const parts = row.tiers.map((code) => ({ code, amount: measure.of(code, count) })).filter(({ amount }) => amount > 0);
  return { count, parts: parts.sort((a, b) => b.amount - a.amount) };
}

/** A small bar of the parts, and the name of the largest. @param {Split | null} row @param {TierScale} scale */
export function tierBar(row, scale) {
  const parts = row === null ? [] : tierAmounts(row, scale).parts;
  if (parts.length === 0) return h("span", { class: "tiers" });
  const title = parts
    .map(({ code, amount }) => `${code.tier ?? code.kind} ${scale.measure.percent(amount)}`)
    .join(", ");
  const bar = parts.map(({ code, amount }) => h("i", { "--colour": scale.tierColour(code), "--grow": amount }));
  return h(
    "span",
    { class: "tiers", title },
    h("span", { class: "stack" }, bar),
    h("span", { class: "clip" }, parts[0].code.tier ?? parts[0].code.kind),
  );
}

/** @param {Split} row @param {TierScale} scale */
export function tierList(row, scale) {
  const { count, parts } = tierAmounts(row, scale);
  const labelled = parts.map(({ code, amount }) => ({
    amount,
    label: [
      swatch(scale.tierColour(code)),
      code.tier ?? code.kind,
      code.tier !== null && h("span", { class: "muted" }, ` ${code.kind}`),
    ],
  }));
  return breakdown("Tiers", count, scale.measure, scale.measure.of(row, count), labelled);
}
