// Weight over time. Dragging across it, or Shift with the arrows, narrows the range.
import { byId, fill, h, onKeys } from "../dom.js";
import { formatCores, formatVersion, formatWeight } from "../format.js";
import { comesInSnapshots } from "../measure.js";
import { go } from "../router.js";
import { swatch } from "../site-parts.js";
import { formatClock, formatDay, formatRange, isoTime, MINUTE_MILLIS } from "../time.js";
import { barAt, coresOf, describeTallest, layOutBars, layOutTicks, stackOf } from "./timeline-layout.js";

/** @import { Timeline } from "#api" */
/** @import { Bar } from "./timeline-layout.js" */

const PIXELS_PER_TICK = 110;
const LABEL_PIXELS = 56;
const MIN_DRAG_PIXELS = 3;
const MAX_SPACED_BARS = 200;

/** @type {Timeline | null} */
let drawn = null;

/** @param {Timeline | null} timeline */
export function drawTimeline(timeline) {
  if (timeline === drawn) return;
  drawn = timeline;
  if (timeline === null || timeline.steps.length === 0) {
    fill(byId("timeline"));
    return;
  }
  const unit = timeline.selection.event?.unit ?? "";
  const areHeights = comesInSnapshots(timeline.selection.event);
  const bars = layOutBars(timeline.steps, areHeights);
  const peakRate = Math.max(...bars.map(({ rate }) => rate ?? 0));

  const parts = timeline.parts.length > 1 ? timeline.parts : [];

  /** @param {number[]} amounts @param {number} lengthMillis */
  const spell = (amounts, lengthMillis) => {
    if (areHeights) return `${amounts.length > 1 ? "up to " : ""}${formatWeight(Math.max(...amounts), unit)}`;
    const sum = amounts.reduce((a, b) => a + b);
    const isCpu = timeline.selection.event?.measure === "cpu time";
    return (isCpu ? `${formatCores(coresOf(sum, lengthMillis))}, ` : "") + formatWeight(sum, unit);
  };
  const chart = h(
    "div",
    {
      class: bars.length <= MAX_SPACED_BARS ? "chart spaced" : "chart",
      tabindex: 0,
      role: "application",
      "aria-label": "Timeline. Arrows move, Shift and arrows select, Enter applies.",
      "data-key": "timeline",
    },
    bars.map(
      ({ left, right, rate, amount }, index) =>
        rate !== null &&
        h("i", {
          "--left": left,
          "--width": right - left,
          "--height": rate && rate / peakRate,
          "--stack": parts.length > 0 && amount ? stackOf(parts, index, amount) : null,
        }),
    ),
  );
  const readout = h("span", { class: "readout", "aria-live": "polite" });
  makeBrush(chart, readout, bars, spell);
  const caption = h(
    "div",
    { class: "caption" },
    h("span", {}, describeTallest(bars, timeline.selection.event)),
    h(
      "span",
      { class: "parts clip" },
      parts.map(({ name }, part) =>
        h("span", {}, swatch(`var(--part-${part})`), timeline.selection.service === null ? name : formatVersion(name)),
      ),
    ),
    readout,
  );
  fill(byId("timeline"), caption, chart, axis(bars));
}

/** @param {Bar[]} bars */
function axis(bars) {
  const { toMillis } = bars[bars.length - 1];
  const zoneMillis = -new Date(toMillis).getTimezoneOffset() * MINUTE_MILLIS;
  const ticks = layOutTicks(bars[0].fromMillis, toMillis, Math.max(2, innerWidth / PIXELS_PER_TICK), zoneMillis);
  const fitting = ticks.filter(({ left }) => (1 - left) * innerWidth > LABEL_PIXELS);
  const labels = fitting.map(({ millis, left, isDay }) =>
    h("span", { "--left": left }, isDay ? formatDay(millis) : formatClock(millis)),
  );
  return h("div", { class: "axis", "aria-hidden": "true" }, labels);
}

/** @param {HTMLElement} chart @param {HTMLElement} readout @param {Bar[]} bars @param {(amounts: number[], lengthMillis: number) => string} spell */
function makeBrush(chart, readout, bars, spell) {
  const brush = chart.appendChild(h("div", { class: "brush" }));
  let anchor = bars.length - 1;
  let cursor = anchor;
  /** @type {number | null} */
  let dragStartPixels = null;

  const selected = () => bars.slice(Math.min(anchor, cursor), Math.max(anchor, cursor) + 1);
  /** @param {Bar[]} span */
  const rangeOf = (span) => ({ from: isoTime(span[0].fromMillis), to: isoTime(span[span.length - 1].toMillis) });

  /** @param {number} index @param {boolean} extend */
  function moveTo(index, extend) {
    cursor = Math.max(0, Math.min(bars.length - 1, index));
    if (!extend) anchor = cursor;
    const span = selected();
    const amounts = span.flatMap(({ amount }) => amount ?? []);
    const sum =
      amounts.length === 0 ? "nothing reported" : spell(amounts, span[span.length - 1].toMillis - span[0].fromMillis);
    brush.hidden = false;
    brush.style.setProperty("--left", String(span[0].left));
    brush.style.setProperty("--width", String(span[span.length - 1].right - span[0].left));
    readout.textContent = `${formatRange(rangeOf(span))} · ${sum}`;
  }

  function rest() {
    dragStartPixels = null;
    brush.hidden = true;
    readout.textContent = "Drag to select a range";
  }

  /** @param {PointerEvent} event */
  function indexAt(event) {
    const { left, width } = chart.getBoundingClientRect();
    return barAt(bars, (event.clientX - left) / width);
  }

  chart.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    chart.setPointerCapture(event.pointerId);
    dragStartPixels = event.clientX;
    moveTo(indexAt(event), false);
  });
  chart.addEventListener("pointermove", (event) => moveTo(indexAt(event), dragStartPixels !== null));
  chart.addEventListener("pointerup", (event) => {
    if (dragStartPixels === null) return;
    const dragged = Math.abs(event.clientX - dragStartPixels) >= MIN_DRAG_PIXELS;
    dragStartPixels = null;
    if (dragged || bars[cursor].amount !== null) go(rangeOf(selected()));
  });
  for (const type of ["pointerleave", "pointercancel", "blur"]) chart.addEventListener(type, rest);
  onKeys(chart, {
    ArrowLeft: (event) => moveTo(cursor - 1, event.shiftKey),
    ArrowRight: (event) => moveTo(cursor + 1, event.shiftKey),
    Home: (event) => moveTo(0, event.shiftKey),
    End: (event) => moveTo(bars.length - 1, event.shiftKey),
    Enter: () => go(rangeOf(selected())),
    Escape() {
      anchor = cursor;
      rest();
    },
  });
  rest();
}
