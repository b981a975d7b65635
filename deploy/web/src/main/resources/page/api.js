// The client of the API in openapi.yaml.
import { formatQuery } from "./state.js";

/** @import * as Api from "#api" */
/** @import { Query } from "./state.js" */
/**
 * @typedef {{ services: Api.Services, labels: Api.Labels, timeline: Api.Timeline, top: Api.Top, flame: Api.Flame,
 *   calls: Api.Calls, source: Api.Source, diff: Api.Diff }} Answers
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

/**
 * @template {keyof Answers} Route
 * @param {Route} route @param {Query} query @param {AbortSignal} signal
 * @returns {Promise<Answers[Route]>}
 */
export async function request(route, query, signal) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`api/${route}?${formatQuery(query)}`, { signal }).catch(() => {
      throw new ApiError("The server does not answer.", null, null);
    });
    const body = await response.json().catch(() => null);
    if (response.ok && body !== null) return body;
    if (response.status !== 503 || attempt === MAX_ATTEMPTS) {
      const message = body?.error ?? `The answer, with status ${response.status}, cannot be read.`;
      throw new ApiError(message, response.status, body?.parameter ?? null);
    }
    const pauseSeconds = Number(response.headers.get("Retry-After")) || 1;
    await new Promise((resume) => setTimeout(resume, pauseSeconds * 1000));
  }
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
