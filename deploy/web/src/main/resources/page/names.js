// Shorter forms of a function's name. Its start, such as `v8::internal::`, is the part that tells the least.

const MAX_WHOLE_UNITS = 48;
const INNERMOST_BRACKETS = /(?<!operator)(?:<[^<>()]*>|\([^<>()]*\))/g;

/** A long C++ or Rust name without its arguments, its template arguments and its return type. @param {string} name */
export function briefName(name) {
  if (name.length <= MAX_WHOLE_UNITS || !name.includes("::")) return name;
  // A Rust name such as `<Type as Trait>::method` is nothing without its first brackets.
  let brief = name.replace(/^<(.+?) as .+>(?=::)/, "$1").replaceAll("(anonymous namespace)::", "");
  for (let longer = ""; longer !== brief;) [longer, brief] = [brief, brief.replace(INNERMOST_BRACKETS, "")];
  return brief.replace(/ const\b/g, "").replace(/^[^ ]+(?<!operator) (?=.*::)/, "") || name;
}

/** Drops namespaces and packages from the left until the name fits, and only then cuts it. @param {string} name @param {number} roomUnits */
export function fitName(name, roomUnits) {
  let fitted = name.length > roomUnits ? briefName(name) : name;
  while (fitted.length > roomUnits) {
    const qualifier = /^[\w$-]+(?:::|[./])(?=[\w$~<(])/.exec(fitted);
    if (qualifier === null) return `${fitted.slice(0, roomUnits - 1)}…`;
    fitted = fitted.slice(qualifier[0].length);
  }
  return fitted;
}

/** Sets apart what comes before the class and the method. @param {string} name */
export function splitName(name) {
  const scope = /^(?:[\w$-]+(?:::|[./]))+(?=[\w$]+(?:::|\.)[\w$~<])/.exec(name)?.[0] ?? "";
  return { scope, rest: name.slice(scope.length) };
}
