// How a place in code is named, told from others, and linked to its source.
import { hashText, inView } from "./state.js";

/** @import { Site } from "#api" */
/** @import { Query, State } from "./state.js" */

/** `file:line:column` as far as it is known, or else the module and the offset. @param {Site} site */
export function locationOf(site) {
  if (site.file !== null) return numbered(site.file, site);
  return [site.module, site.offset].filter((part) => part !== null).join("+") || null;
}

/** @param {Site} site */
export function nameOf(site) {
  if (site.group) return site.group.name;
  if (site.function) return site.function;
  if (site.reason !== null) return `(${site.reason})`;
  return site.file === null && site.function_file === null ? "(unknown)" : "(anonymous)";
}

/** What a row of Files is called if it has no file: its binary, or else its kind of code. @param {Site} site */
export function filelessName(site) {
  return site.module ?? (site.reason === null ? `(${site.kind} code)` : `(${site.reason})`);
}

/** For where there is room for one name. It adds the place where a name alone tells nothing. @param {Site} site @param {boolean} withLine */
export function labelOf(site, withLine) {
  if (site.function) return withLine ? numbered(site.function, site) : site.function;
  const place = locationOf(site);
  return place === null ? nameOf(site) : `${nameOf(site)} ${splitPath(place).name}`;
}

/** @param {string} name @param {Site} site */
function numbered(name, { line, column }) {
  return [name, line, line === null ? null : column].filter((part) => part !== null).join(":");
}

/** @param {string} path */
export function splitPath(path) {
  const nameIndex = path.lastIndexOf("/") + 1;
  return { folder: path.slice(0, nameIndex), name: path.slice(nameIndex) };
}

/** @param {Site} site */
export function doubtsOf(site) {
  return [site.inferred ? ["inferred"] : [], site.uncertain ? ["uncertain"] : []].flat();
}

/** @param {Site} site */
export function hashSite(site) {
  return hashText(
    JSON.stringify([
      site.file,
      site.line,
      site.column,
      site.kind,
      site.tier,
      functionQuery(site),
      ...(site.group ? [site.group] : []),
    ]),
  );
}

/** @param {Site} site @returns {Query} */
function functionQuery(site) {
  const named = /** @type {const} */ (["function", "function_file", "function_line", "function_column"]);
  const query = Object.fromEntries(named.map((name) => [name, site[name] ?? ""]));
  return site.function ? query : { ...query, module: site.module ?? "", reason: site.reason ?? "" };
}

/** Null if no file is known. @param {State} state @param {Site} site @returns {State | null} */
export function sourceState(state, site) {
  const file = site.file ?? site.function_file;
  if (file === null) return null;
  const line = site.line ?? (file === site.function_file ? site.function_line : null);
  return {
    ...inView(state, "source"),
    file,
    line: line?.toString() ?? null,
    column: site.column?.toString() ?? null,
    function: line === null ? site.function : null, // A JVM does not say where a method starts.
  };
}
