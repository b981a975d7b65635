// Builds elements. A string only ever becomes a text node or an attribute's value, so no name can become markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | null | ((event: never) => void)>} Attributes */

/**
 * `onNAME` adds a listener and `--NAME` sets a CSS variable. An attribute that is null or false is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === false) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, String(value));
  }
  appendAll(element, children);
  return element;
}

/**
 * Replaces an element's children. The focus passes to the new element with the same `data-key`.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren();
  appendAll(parent, children);
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** @param {Element} parent @param {(Child | Child[])[]} children */
function appendAll(parent, children) {
  for (const child of children.flat()) if (child) parent.append(child);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (element === null) throw new Error(`index.html has no #${id}`);
  return element;
}

/** Shows what stands between backticks as code. @param {string} sentence */
export function prose(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 === 1 ? h("code", {}, part) : part));
}

/** Whether a key press is the browser's or a text field's, and so no shortcut. @param {KeyboardEvent} event */
export function isReserved(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  return typing || event.ctrlKey || event.metaKey || event.altKey;
}

/** @param {HTMLElement} element @param {Record<string, (event: KeyboardEvent) => void>} actionsByKey */
export function onKeys(element, actionsByKey) {
  element.addEventListener("keydown", (event) => {
    if (isReserved(event) || !Object.hasOwn(actionsByKey, event.key)) return;
    event.preventDefault();
    actionsByKey[event.key](event);
  });
}
