// The selection as a file. The page fetches it, since a plain link would save a refusal as if it were the file.
import { requestFile, urlOf } from "../api.js";
import { popover } from "../controls.js";
import { fill, h, prose } from "../dom.js";
import { currentState } from "../router.js";
import { selectionQuery } from "../state.js";

/** @import { Query } from "../state.js" */

const EXPORTS = [
  ["pprof", "pprof", "Stacks, for go tool pprof and go build -pgo"],
  ["otlp", "OTLP", "Stacks, for a back end of OpenTelemetry"],
  ["folded", "Folded", "Stacks, for flamegraph.pl and speedscope"],
  ["csv", "CSV", "Lines, for a spreadsheet"],
  ["parquet", "Parquet", "Lines over time, for a database"],
];

/** By then the browser has begun to save the file, and needs its URL no longer. */
const KEEP_FILE_MILLIS = 60_000;

export function downloads() {
  const list = h("dl", { class: "formats" });
  const outcome = h("p", { class: "outcome", role: "status" });
  const [button, panel] = popover("downloads", ["⤓"], [h("h3", {}, "Download the selection"), list, outcome]);
  Object.assign(button, { className: "icon", title: "Download", ariaLabel: "Download" });
  panel.addEventListener("beforetoggle", () => {
    const isEmpty = document.body.dataset.status === "empty";
    fill(outcome, isEmpty && "The selection has no samples, so there is nothing to download.");
    fill(list, isEmpty ? [] : EXPORTS.flatMap((entry) => offer(entry, outcome)));
  });
  return [button, panel];
}

/** @param {string[]} entry @param {HTMLElement} outcome */
function offer([format, name, use], outcome) {
  const query = { ...selectionQuery(currentState()), format };
  /** @param {MouseEvent} event */
  const onclick = async (event) => {
    event.preventDefault();
    fill(outcome, "Preparing the file…");
    fill(outcome, prose(await download(query)));
  };
  return [h("dt", {}, h("a", { href: urlOf("export", query), onclick }, name)), h("dd", {}, use)];
}

/** Returns what to tell the reader. @param {Query} query */
async function download(query) {
  try {
    const { name, notices, content } = await requestFile(query);
    const href = URL.createObjectURL(content);
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MILLIS);
    return notices ?? "";
  } catch (error) {
    return `Nothing was downloaded. ${error instanceof Error ? error.message : error}`;
  }
}
