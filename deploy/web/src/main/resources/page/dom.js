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
 * Replaces an element's children. If one had the focus, that stays nearby, and never falls to the body.
 * @param {HTMLElement} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren();
  appendAll(parent, children);
  if (focused !== null) passFocus(focused, parent);
}

/**
 * The heir is the element itself if it is still there, or the one with its `data-key`, or the list or graph that takes the
 * keys there. The parent is the last resort, from which Tab goes on.
 * @param {Element} focused @param {HTMLElement} parent
 */
function passFocus(focused, parent) {
  const key = focused.getAttribute("data-key");
  const heirs = [
    focused !== parent && focused,
    key !== null && parent.querySelector(`[data-key="${CSS.escape(key)}"]`),
    parent.querySelector("[tabindex='0']"),
    parent.closest("[tabindex='0']"),
  ];
  for (const heir of heirs) {
    if (!(heir instanceof HTMLElement)) continue;
    heir.focus({ preventScroll: true });
    if (document.activeElement === heir) return;
  }
  if (!parent.hasAttribute("tabindex")) parent.tabIndex = -1;
  parent.focus({ preventScroll: true });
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
  const closesPanel = event.key === "Escape" && document.querySelector(":popover-open") !== null;
  return typing || closesPanel || event.ctrlKey || event.metaKey || event.altKey;
}

/** @param {HTMLElement} element @param {Record<string, (event: KeyboardEvent) => void>} actionsByKey */
export function onKeys(element, actionsByKey) {
  element.addEventListener("keydown", (event) => {
    if (isReserved(event) || !Object.hasOwn(actionsByKey, event.key)) return;
    event.preventDefault();
    actionsByKey[event.key](event);
  });
}
