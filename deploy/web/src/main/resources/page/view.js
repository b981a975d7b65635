// What the shell and a view know of each other.

/** @import { Labels, Seen, Selection, Summary } from "#api" */
/** @import { Reader } from "./api.js" */
/** @import { State } from "./state.js" */

/** @typedef {{ state: State, reader: Reader, services: Seen[], canReplay: boolean, labels: Labels }} Context */

/**
 * @typedef {object} Loaded
 * @property {Summary} summary
 * @property {Summary} [baseSummary]
 * @property {string[]} notices
 * @property {Selection["event"]} [event] The shell adds it.
 * @property {() => void} draw Called once the body is in the page, unless there are no samples or the state has moved on.
 */

/**
 * @typedef {object} View It lasts while its tab is open, so the focus and the scroll position outlast a change of state.
 * @property {HTMLElement} tools
 * @property {HTMLElement} body
 * @property {(context: Context) => Promise<Loaded>} load Called for every change of state. It draws nothing.
 * @property {() => void} [close]
 */

export {};
