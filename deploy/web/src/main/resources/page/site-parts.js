// A place in code, drawn the same way in every view.
import { h } from "./dom.js";
import { UNKNOWN } from "./format.js";
import { briefName, splitName } from "./names.js";
import { doubtsOf, locationOf, nameOf, sourceState, splitPath } from "./site.js";
import { formatState } from "./state.js";

/** @import { Site } from "#api" */
/** @import { State } from "./state.js" */

const OWN_COLOUR = ["interpreted", "baseline", "optimized", "regexp", "wasm", "builtin", "native", "kernel"];
const LEAVING_CODE = ["deoptimization", "uncommon trap", "exception"];
const GLUE = ["native wrapper", "stub", "adapter", "buffer", "safepoint"];

/** A CSS colour. Rare kinds share one, since nobody tells seventeen apart. @param {string} kind */
export function kindColour(kind) {
  if (OWN_COLOUR.includes(kind)) return `var(--${kind})`;
  if (LEAVING_CODE.includes(kind)) return "var(--deoptimization)";
  return GLUE.includes(kind) ? "var(--stub)" : "var(--unknown)";
}

/** @param {string} colour */
export function swatch(colour) {
  return h("i", { class: "swatch", "--colour": colour });
}

/** @param {{ kind: string, tier: string | null }} code */
export function kindTag({ kind, tier }) {
  return h(
    "span",
    { class: "kind", title: tier === null ? kind : `${kind}, ${tier}` },
    swatch(kindColour(kind)),
    tier ?? kind,
  );
}

/** Where room is short, the namespace gives way first. @param {Site} site */
export function functionTag(site, isWhole = false) {
  const name = nameOf(site);
  const { scope, rest } = isWhole ? { scope: "", rest: name } : splitName(briefName(name));
  return h(
    "span",
    { class: "function" },
    h("span", { class: site.function ? "path" : "path muted", title: name }, pathParts(scope, rest)),
    doubtsOf(site).map((doubt) => h("span", { class: "badge" }, doubt)),
  );
}

/** @param {string} start @param {string} end */
function pathParts(start, end) {
  return [h("span", { class: "start" }, h("bdi", {}, start)), h("span", { class: "clip" }, end)];
}

/** Where room is short, the folder gives way first. @param {State} state @param {Site} site */
export function locationLink(state, site) {
  const place = locationOf(site);
  if (place === null) return h("span", { class: "place muted", title: "No file is known" }, UNKNOWN);
  const { folder, name } = splitPath(place);
  const target = sourceState(state, site);
  return h(
    target === null ? "span" : "a",
    { class: "place path", title: place, href: target && formatState(target) },
    pathParts(folder, name),
  );
}
