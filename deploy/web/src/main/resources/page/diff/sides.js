// The bar above a diff: what is compared with what, and how the whole changed.
import { dropdown, rangeEditor } from "../controls.js";
import { h } from "../dom.js";
import { formatVersion, formatWeight } from "../format.js";
import { go } from "../router.js";
import { formatRange } from "../time.js";
import { sideFilters } from "./bases.js";
import { directionOf, formatGrowth, gaugesDisagree, gaugesOf, verdictOf } from "./costs.js";

/** @import { Diff, Labels } from "#api" */
/** @import { State } from "../state.js" */
/** @import { Base } from "./bases.js" */

/** @param {State} state @param {Diff} diff @param {Base[]} bases @param {Labels | null} ofOtherService */
export function sides(state, diff, bases, ofOtherService) {
  const filters = sideFilters(state);
  const { from, to } = diff.base_selection;
  return h(
    "div",
    { class: "sides" },
    dropdown("Base", bases, go),
    ofOtherService && ownPickers(state, diff, ofOtherService),
    rangeEditor(
      "base-editor",
      [h("span", { class: "clip" }, [formatRange(diff.base_selection), ...filters.base].join(" · "))],
      from,
      to,
      (base_from, base_to) => go({ base_from, base_to }),
    ),
    h(
      "span",
      { class: "selection-side" },
      h("span", { class: "muted", "aria-label": "compared with" }, "→ "),
      [formatRange(diff.selection), ...filters.selection].join(" · "),
    ),
  );
}

/** @param {State} state @param {Diff} diff @param {Labels} labels */
function ownPickers(state, diff, { versions, events }) {
  const names = new Set([null, ...versions.map(({ name }) => name).reverse(), state.base_version]);
  const versionChoices = [...names].map((base_version) => ({
    text: base_version === null ? "all" : formatVersion(base_version),
    value: { base_version },
    chosen: base_version === state.base_version,
  }));
  const shown = diff.base_selection.event;
  const eventChoices = events.map(({ name, unit, measure }) => {
    const hasNamesake = events.filter((other) => other.name === name).length > 1;
    return {
      text: hasNamesake ? `${name} (${unit}, ${measure})` : name,
      value: { base_event: name, base_unit: hasNamesake ? unit : null, base_measure: hasNamesake ? measure : null },
      chosen: name === shown?.name && (!hasNamesake || (unit === shown.unit && measure === shown.measure)),
    };
  });
  const prompt = eventChoices.some(({ chosen }) => chosen) ? [] : [{ text: "choose…", value: {}, chosen: true }];
  return [
    versionChoices.some(({ value }) => value.base_version) && dropdown("Its version", versionChoices, go),
    events.length > 0 && dropdown("Its event", [...prompt, ...eventChoices], go),
  ];
}

/** For a diff that has rows. @param {Diff} diff */
export function outcome(diff) {
  /** @param {string} name @param {string} text @param {HTMLElement | null} [growth] */
  const whole = (name, text, growth = null) =>
    h("span", { class: "whole" }, h("span", { class: "muted" }, name), " ", text, " ", growth);
  const lengths = [diff.base_sampled_seconds, diff.sampled_seconds].map((seconds) =>
    formatWeight(seconds && seconds * 1e9, "nanoseconds"),
  );
  return h(
    "div",
    { class: "outcome" },
    h("b", { class: "verdict" }, verdictOf(diff)),
    gaugesOf(diff).map(({ name, of, format }) => {
      const cost = of(diff);
      return (
        cost &&
        whole(
          name,
          `${format(cost.base)} → ${format(cost.selection)}`,
          h(
            "span",
            { class: `figure ${directionOf(cost)}`, title: cost.noise && "Sampling noise explains this" },
            formatGrowth(cost),
          ),
        )
      );
    }),
    diff.selection.event?.measure === "cpu time" &&
      (diff.cores === null ? whole("Cores", "unknown") : whole("Sampled for", lengths.join(" → "))),
    gaugesDisagree(diff) &&
      h(
        "p",
        { class: "muted advice" },
        "The sides differ in length. Go by CPU time if each did the same work, and by cores if each had the same load.",
      ),
  );
}
