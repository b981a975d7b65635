// A place in code, drawn the same way in every view.
import { h } from "./dom.js";
import { UNKNOWN } from "./format.js";
import { kindColour, kindOf } from "./kinds.js";
import { briefName, splitName } from "./names.js";
import { doubtsOf, filelessName, locationOf, nameOf, sourceState, splitPath } from "./site.js";
import { formatState } from "./state.js";

/** @import { Site } from "#api" */
/** @import { State } from "./state.js" */

/** @param {string} colour */
export function swatch(colour) {
  return h("i", { class: "swatch", "--colour": colour });
}

/** @param {Site} site */
export function kindTag(site) {
  const [kind, tier] = [kindOf(site), site.tier];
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
  const { scope, rest } = isWhole || site.group ? { scope: "", rest: name } : splitName(briefName(name));
  return h(
    "span",
    { class: "function" },
    h("span", { class: site.function || site.group ? "path" : "path muted", title: name }, pathParts(scope, rest)),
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
  const path = site.file ?? site.module ?? "";
  const { folder, name } = splitPath(path);
  const target = sourceState(state, site);
  return h(
    target === null ? "span" : "a",
    { class: "place path", title: place, href: target && formatState(target) },
    pathParts(folder, name),
    h("span", { class: "numbers" }, place.slice(path.length)),
  );
}

/** @param {State} state @param {Site} site A row of Files. */
export function fileTag(state, site) {
  if (site.file !== null) return locationLink(state, site);
  const title = filelessName(site);
  const { folder, name } = splitPath(title);
  return h(
    "span",
    { class: "function" },
    h("span", { class: "path", title }, pathParts(folder, name)),
    site.module !== null && h("span", { class: "badge" }, site.reason ?? "no file"),
  );
}
