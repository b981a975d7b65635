// The form controls that the shell and the views share.
import { h } from "./dom.js";
import { parseTypedTime, typedTime, zoneName } from "./time.js";

/** @import { Child } from "./dom.js" */
/**
 * @template T
 * @typedef {{ text: string, value: T, chosen: boolean, group?: string, title?: string }} Choice
 */

const TYPING_PAUSE_MILLIS = 200;
const POPOVER_ROOM_PIXELS = 420;
const TIME_EXAMPLES = "now, now-90m or 2026-03-01 14:00";

/**
 * @template T
 * @param {string} label @param {Choice<T>[]} choices @param {(value: T) => void} choose
 */
export function dropdown(label, choices, choose) {
  const select = h("select", { "data-key": label, onchange: () => choose(choices[select.selectedIndex].value) });
  choices.forEach(({ text, chosen, group }, index) => {
    if (group !== undefined && group !== choices[index - 1]?.group) select.append(h("optgroup", { label: group }));
    const parent = group === undefined ? select : select.lastElementChild;
    parent?.append(h("option", { selected: chosen }, text));
  });
  return h("label", { class: "field" }, h("span", {}, label), select);
}

/**
 * @template T
 * @param {string} label @param {Choice<T>[]} choices @param {(value: T) => void} choose
 */
export function segments(label, choices, choose) {
  const buttons = choices.map(({ text, value, chosen, title }) =>
    h(
      "button",
      { "aria-pressed": String(chosen), "data-key": text, title: title ?? null, onclick: () => choose(value) },
      text,
    ),
  );
  return h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/** @param {string} glyph @param {string} label @param {() => void} onclick */
export function iconButton(glyph, label, onclick) {
  return h("button", { class: "icon", title: label, "aria-label": label, "data-key": label, onclick }, glyph);
}

/** @param {string} label @param {(text: string | null) => void} search Called once typing pauses. */
export function searchBox(label, search) {
  let timer = 0;
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false" });
  const flush = () => {
    clearTimeout(timer);
    if (input.isConnected) search(input.value || null);
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(flush, TYPING_PAUSE_MILLIS);
  });
  input.addEventListener("change", flush);
  return {
    input,
    /** @param {string | null} text */
    show(text) {
      if (document.activeElement !== input) input.value = text ?? "";
    },
  };
}

/** A button that opens a panel. The browser closes it on Escape or a click outside. @param {string} id @param {Child[]} label @param {Child[]} content */
export function popover(id, label, content) {
  const panel = h("div", { id, class: "popover", popover: "auto" }, content);
  const button = h("button", { popovertarget: id, "data-key": id }, label);
  panel.addEventListener("beforetoggle", () => {
    const { right, bottom } = button.getBoundingClientRect();
    panel.style.setProperty("--top", `${bottom + 6}px`);
    panel.style.setProperty("--right", `${Math.max(8, innerWidth - Math.max(right, POPOVER_ROOM_PIXELS))}px`);
  });
  return [button, panel];
}

/** @param {string} id @param {Child[]} label @param {string} from @param {string} to @param {(from: string, to: string) => void} apply */
export function rangeEditor(id, label, from, to, apply) {
  const [start, end] = [from, to].map(timeField);
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    document.getElementById(id)?.hidePopover();
    apply(start.time(), end.time());
  };
  const form = h(
    "form",
    { class: "range-form", onsubmit },
    h("label", {}, "From", start.input),
    h("label", {}, "To", end.input),
    h("p", { class: "muted" }, `Such as ${TIME_EXAMPLES}. Times are in ${zoneName()}.`),
    h("button", { class: "primary" }, "Apply"),
  );
  return popover(id, label, [form]);
}

/** @param {string} time As the API spells it. */
function timeField(time) {
  const input = h("input", { value: typedTime(time), required: true, spellcheck: "false" });
  const typed = () => parseTypedTime(input.value.trim());
  input.addEventListener("input", () =>
    input.setCustomValidity(typed() === null ? `Give a time such as ${TIME_EXAMPLES}.` : ""),
  );
  // An hour comes twice when summer time ends, so a field that was left alone is not read back.
  return { input, time: () => (input.value === input.defaultValue ? time : (typed() ?? time)) };
}
