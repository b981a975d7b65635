// The footer, which keeps the doubtful shares in sight in every view.
import { byId, fill, h, prose } from "../dom.js";
import { formatShare, formatWeight, plural } from "../format.js";
import { countsSamples } from "../measure.js";
import { doubtsIn } from "./doubts.js";

/** @import { Selection, Summary } from "#api" */
/** @import { Doubt } from "./doubts.js" */

const WARNING_SHARE = 0.05;

/** @type {Summary | null} */
let drawn = null;

/** @param {{ summary: Summary, baseSummary?: Summary, event?: Selection["event"] } | null} loaded */
export function drawQuality(loaded) {
  if ((loaded?.summary ?? null) === drawn) return;
  drawn = loaded?.summary ?? null;
  if (loaded === null) fill(byId("quality"));
  else if (loaded.baseSummary === undefined) fill(byId("quality"), strip(null, loaded.summary, loaded.event));
  else
    fill(
      byId("quality"),
      strip("Base", loaded.baseSummary, loaded.event),
      strip("Selection", loaded.summary, loaded.event),
    );
}

/** @param {string | null} side @param {Summary} summary @param {Selection["event"] | undefined} event */
function strip(side, summary, event) {
  const whole =
    event && !countsSamples(event) ? formatWeight(summary.weight, event.unit) : plural(summary.samples, "sample");
  const doubts = doubtsIn(summary);
  const id = `reasons-${side ?? "all"}`;
  const shares = doubts.map((doubt) =>
    h(
      "span",
      { class: severity(doubt), title: doubt.reasons.join("\n").replaceAll("`", "") },
      h("b", {}, formatShare(doubt.share)),
      ` ${doubt.name}`,
      doubt.brief && `: ${doubt.brief}`,
    ),
  );
  const reasons = doubts.map((doubt) =>
    h(
      "tr",
      { class: severity(doubt) },
      h("td", { class: "number" }, h("b", {}, formatShare(doubt.share))),
      h("th", { scope: "row" }, doubt.name),
      h(
        "td",
        {},
        doubt.reasons.map((reason) => h("p", {}, prose(reason))),
      ),
    ),
  );
  return [
    h(
      "button",
      { class: "strip", popovertarget: id, "data-key": id },
      h("span", { class: side ? "sum sided" : "sum" }, side && `${side}: `, h("b", {}, whole)),
      shares,
      h("span", { class: "why" }, "Reasons"),
    ),
    h(
      "div",
      { id, class: "popover reasons", popover: "auto" },
      h("h3", {}, "How far the counts can be trusted"),
      h("table", {}, reasons),
    ),
  ];
}

/** @param {Doubt} doubt */
function severity({ share }) {
  if (!share) return "none";
  return share < WARNING_SHARE ? "some" : "much";
}
