// The client of the API in openapi.yaml.
import { formatQuery } from "./state.js";

/** @import * as Api from "#api" */
/** @import { Query } from "./state.js" */
/**
 * @typedef {{ services: Api.Services, labels: Api.Labels, timeline: Api.Timeline, top: Api.Top, flame: Api.Flame,
 *   calls: Api.Calls, source: Api.Source, diff: Api.Diff, diff_source: Api.DiffSource,
 *   overview: Api.Overview, growth: Api.Growth, usage: Api.Usage, replay: Api.Replay }} Answers
 */

const MAX_ATTEMPTS = 3;
const MAX_KEPT_ANSWERS = 12;

export class ApiError extends Error {
  /** @param {string} message @param {number | null} status Null if no answer came. @param {string | null} parameter */
  constructor(message, status, parameter) {
    super(message);
    this.status = status;
    this.parameter = parameter;
  }
}

/** @type {Promise<Api.Services> | null} */
let snapshot = null;
/** Every request names it, so that all parts of the page count the same samples. @type {string | null} */
let snapshotId = null;

/** The services and the snapshot that the page shows. It is taken on first use, and lasts until `dropSnapshot`. */
export function currentSnapshot() {
  if (snapshot !== null) return snapshot;
  const taken = request("services", { snapshot: null }, null);
  taken.then(
    (answer) => {
      if (snapshot === taken) snapshotId = answer.snapshot.id;
    },
    () => {
      if (snapshot === taken) dropSnapshot();
    },
  );
  return (snapshot = taken);
}

export function dropSnapshot() {
  snapshot = null;
}

/** A relative URL would inherit a password from the page's address, and `fetch` refuses those. @param {string} route @param {Query} query */
export function urlOf(route, query) {
  const path = `api/${route}?${formatQuery({ snapshot: snapshotId, ...query })}`;
  return new URL(path, location.origin + location.pathname).href;
}

/**
 * @template {keyof Answers} Route
 * @param {Route} route @param {Query} query @param {AbortSignal | null} signal
 * @returns {Promise<Answers[Route]>}
 */
export async function request(route, query, signal) {
  const response = await send(urlOf(route, query), signal);
  return response.json().catch(() => {
    throw unreadable(response);
  });
}

/** A selection as a file. @param {Query} query */
export async function requestFile(query) {
  const response = await send(urlOf("export", query), null);
  return {
    name: /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1] ?? "profile",
    notices: response.headers.get("Hotline-Notice"),
    content: await response.blob().catch(() => {
      throw unreadable(response);
    }),
  };
}

/** Tries again while the server is busy, and throws any other refusal. @param {string} url @param {AbortSignal | null} signal */
async function send(url, signal) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(url, { signal }).catch(() => {
      throw new ApiError("The server does not answer.", null, null);
    });
    if (response.ok) return response;
    const body = await response.json().catch(() => null);
    if (response.status !== 503 || attempt === MAX_ATTEMPTS) {
      throw body?.error ? new ApiError(body.error, response.status, body.parameter ?? null) : unreadable(response);
    }
    const pauseSeconds = Number(response.headers.get("Retry-After")) || 1;
    await new Promise((resume) => setTimeout(resume, pauseSeconds * 1000));
  }
}

/** @param {Response} response */
function unreadable({ status }) {
  return new ApiError(`The answer, with status ${status}, cannot be read.`, status, null);
}

/** The answers for one selection. Asking twice gives the same object, by which a view knows not to rebuild itself. */
export class Reader {
  /** @type {Map<string, Promise<unknown>>} */
  #answers = new Map();
  #controller = new AbortController();

  /**
   * @template {keyof Answers} Route
   * @param {Route} route @param {Query} query
   */
  get(route, query) {
    const key = `${route}?${formatQuery(query)}`;
    const answer = this.#answers.get(key) ?? request(route, query, this.#controller.signal);
    this.#answers.delete(key); // A map keeps its order of insertion, so the least recently used comes first.
    this.#answers.set(key, answer);
    if (this.#answers.size > MAX_KEPT_ANSWERS) this.#answers.delete([...this.#answers.keys()][0]);
    return /** @type {Promise<Answers[Route]>} */ (answer);
  }

  close() {
    this.#controller.abort();
  }
}
