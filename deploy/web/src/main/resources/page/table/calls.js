// The callers and the callees of what is selected.
import { request } from "../api.js";
import { fill, h, prose } from "../dom.js";
import { formatShare, shareOf } from "../format.js";
import { measureOf } from "../measure.js";
import { amend } from "../router.js";
import { functionTag, locationLink } from "../site-parts.js";
import { locationOf } from "../site.js";
import { formatState, inView, selectionQuery } from "../state.js";

/** @import { Calls, Neighbour } from "#api" */
/** @import { Query, State } from "../state.js" */

const MAX_NEIGHBOURS = 30;
const SETTLE_MILLIS = 120; // A held arrow key must not send a query for each row that it passes.

export function createCalls() {
  const lists = h("div");
  const skip = h("input", { type: "checkbox", onchange: () => amend({ skip: skip.checked ? "runtime" : null }) });
  const element = h("div", { class: "calls" }, h("label", { class: "skip" }, skip, "Skip the runtime’s frames"), lists);
  let controller = new AbortController();
  let timer = 0;

  function close() {
    clearTimeout(timer);
    controller.abort();
  }

  /** @param {State} state @param {Query} frames @param {AbortSignal} signal */
  async function load(state, frames, signal) {
    try {
      const query = { ...selectionQuery(state), ...frames, skip: state.skip, limit: MAX_NEIGHBOURS };
      const calls = await request("calls", query, signal);
      const [caller, callee] =
        state.skip === null ? ["Nothing", "nothing"] : ["None of the program", "none of the program"];
      fill(
        lists,
        state.service === null && services(state, calls, frames),
        neighbours(state, calls, "Callers", calls.callers, `${caller} calls it in these stacks.`),
        neighbours(state, calls, "Callees", calls.callees, `It calls ${callee} in these stacks.`),
        calls.notices.map((notice) => h("p", { class: "muted" }, prose(notice))),
      );
    } catch (error) {
      if (signal.aborted) return;
      const retry = h("button", { onclick: () => load(state, frames, signal) }, "Try again");
      fill(
        lists,
        h("h3", {}, "Callers and callees"),
        h("p", { role: "alert" }, error instanceof Error ? error.message : String(error)),
        retry,
      );
    }
  }

  return {
    element,
    close,
    /** @param {State} state @param {Query} frames */
    show(state, frames) {
      close();
      controller = new AbortController();
      skip.checked = state.skip !== null;
      fill(lists, h("h3", {}, "Callers"), h("p", { class: "muted" }, "Loading…"));
      timer = setTimeout(load, SETTLE_MILLIS, state, frames, controller.signal);
    },
  };
}

/** Each leads to the same row in that service alone. @param {State} state @param {Calls} calls @param {Query} frames */
function services(state, calls, frames) {
  const links = calls.services.map(({ group }) => {
    const target = { ...state, service: group?.name ?? null, row: frames.row ? String(frames.row) : state.row };
    return h("a", { class: "select clip", href: formatState(target) }, target.service);
  });
  return list(calls, "Services", calls.services, links, "No service has it in these stacks.");
}

/** A caller is a row of Lines, and a callee one of Functions. @param {State} state @param {Calls} calls @param {"Callers" | "Callees"} title @param {Neighbour[]} sites @param {string} none */
function neighbours(state, calls, title, sites, none) {
  const labels = sites.map((site) => {
    const selected = { ...inView(state, title === "Callers" ? "lines" : "functions"), sort: state.sort, row: site.id };
    return h(
      "div",
      {},
      h("a", { class: "select", href: formatState(selected) }, functionTag(site)),
      locationOf(site) !== null && locationLink(state, site),
    );
  });
  return list(calls, title, sites, labels, none);
}

/** @param {Calls} calls @param {string} title @param {Neighbour[]} sites @param {HTMLElement[]} labels @param {string} none */
function list(calls, title, sites, labels, none) {
  const measure = measureOf(calls);
  const items = sites.map(({ weight }, index) => {
    const share = shareOf(weight, calls.weight);
    return h(
      "li",
      {},
      h("span", { class: "number meter", "--fill": share, title: measure.spelled(weight) }, formatShare(share)),
      labels[index],
    );
  });
  return h(
    "section",
    { "aria-label": title },
    h(
      "h3",
      {},
      title,
      items.length > 0 &&
        h("small", {}, sites.length < MAX_NEIGHBOURS ? "share of its total" : `the largest ${MAX_NEIGHBOURS}`),
    ),
    items.length > 0 ? h("ul", { class: "neighbours" }, items) : h("p", { class: "muted" }, none),
  );
}
