// The empty and the failed states. Each says what to do next.
import { ApiError } from "../api.js";
import { h, prose } from "../dom.js";
import { formatState, inService, NO_FILTERS, parseState } from "../state.js";
import { earlier, formatTime, HOUR_MILLIS, lastStretch, lengthMillisOf, MINUTE_MILLIS } from "../time.js";

/** @import { Labels, Seen } from "#api" */
/** @import { Child } from "../dom.js" */
/** @import { State } from "../state.js" */

const MAX_OFFERED_SERVICES = 8;

/** @param {string} title @param {string} advice @param {Child[]} [actions] */
export function message(title, advice, actions = []) {
  return h(
    "div",
    { class: "message" },
    h("h2", {}, title),
    h("p", {}, prose(advice)),
    h("div", { class: "actions" }, actions),
  );
}

/** @param {string} text @param {State} target */
export function action(text, target) {
  return h("a", { class: "button", href: formatState(target), "data-key": text }, text);
}

export function noServices() {
  const commands = [
    "# A capture, such as the example in the repository",
    "hotline publish deploy/examples/routes --bootstrap 127.0.0.1:9092",
    "",
    "# A program that is running",
    "hotline agent --pid PID --bootstrap 127.0.0.1:9092",
  ];
  return message(
    "No profiles yet",
    "Send samples to the broker whose address `hotline up` printed, or that `hotline serve` was given. They then show here by themselves.",
    [h("pre", {}, commands.join("\n"))],
  );
}

/** @param {State} state @param {Seen[]} services */
export function unknownService(state, services) {
  return message(
    `No service is named “${state.service}”`,
    "Its history may have expired, or nothing has been sent yet with `hotline publish` or `hotline agent`. Or pick another:",
    services.slice(0, MAX_OFFERED_SERVICES).map(({ name }) => action(name, inService(state, name))),
  );
}

/** @param {State} state @param {Seen} service @param {Labels} labels */
export function noSamples(state, service, labels) {
  const unfiltered = { ...state, ...NO_FILTERS };
  if (labels.events.length > 0 && formatState(unfiltered) !== formatState(state)) {
    return message(
      "No samples match",
      "There are samples in this range, but none with this event, version and labels.",
      [action("Clear the filters", unfiltered)],
    );
  }
  return message(
    "No samples in this range",
    `The last samples are from ${formatTime(Date.parse(service.last))}. Send more with \`hotline publish\` or \`hotline agent\`.`,
    [action("Jump to the last samples", { ...unfiltered, ...lastStretch(service, HOUR_MILLIS) })],
  );
}

/** @param {unknown} error @param {State} state @param {() => void} retry */
export function failed(error, state, retry) {
  const again = h("button", { onclick: retry, "data-key": "retry" }, "Try again");
  const element =
    error instanceof ApiError ? refused(error, state, again) : message("The page failed", String(error), [again]);
  element.role = "alert";
  return element;
}

/** A range of under a minute would only be replayed again. @param {State} state */
function wholeMinutes(state) {
  return lengthMillisOf(state, Date.now()) < MINUTE_MILLIS ? { from: earlier(state.to ?? "now", MINUTE_MILLIS) } : {};
}

/** @param {ApiError} error @param {State} state @param {HTMLElement} again */
function refused({ message: cause, status, parameter }, state, again) {
  if (status === null) {
    return message("The server does not answer", "Check that `hotline serve` or `hotline up` is still running.", [
      again,
    ]);
  }
  if (status === 401) {
    return message("The server wants its token", `${cause} Reload the page, and the browser asks for it.`, [
      h("button", { onclick: () => location.replace(location.origin + location.pathname + location.search) }, "Reload"),
    ]);
  }
  if (status === 403) return message("The server refuses this browser", cause, [again]);
  if (status === 422 && parameter === "replay") {
    return message("The samples were not resolved again", cause, [
      again,
      action("Show the last 5 minutes", { ...state, from: "now-5m", to: null }),
      action("Show the history's counts", {
        ...state,
        label: [],
        base_label: [],
        replay: null,
        ...wholeMinutes(state),
      }),
    ]);
  }
  if (status === 422) {
    return message("This asks for too much", cause, [
      action("Show the last 15 minutes", { ...state, from: "now-15m", to: null }),
    ]);
  }
  if (status === 400 && parameter !== null) {
    const parameters = new URLSearchParams(formatState(state));
    const reset = parameters.has(parameter);
    parameters.delete(parameter);
    return message(`The parameter “${parameter}” is wrong`, cause, [
      reset ? action(`Leave out “${parameter}”`, parseState(`?${parameters}`)) : action("Start over", parseState("")),
    ]);
  }
  return message(status === 503 ? "The server is busy" : "The query failed", cause, [again]);
}
