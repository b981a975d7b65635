import assert from "node:assert/strict";
import { test } from "node:test";
import { baseChoices, offerText } from "../../main/resources/page/diff/bases.js";
import { filelessName, labelOf, locationOf, sourceState } from "../../main/resources/page/site.js";
import {
  formatState,
  inService,
  inView,
  parseState,
  positiveInteger,
  withLabel,
} from "../../main/resources/page/state.js";
import { forSeeds, site } from "./fixtures.js";

test("any state comes back from its URL", () => {
  const parts = [..."a /:&=?#%+é😀", "%2F", "<script>", "'; --"];
  forSeeds((random) => {
    const text = () => Array.from({ length: random(6) }, () => parts[random(parts.length)]).join("");
    const state = {
      ...parseState("?view=source"),
      service: text(),
      version: text(),
      file: text(),
      label: [text(), text()],
    };
    assert.deepEqual(parseState(new URL(formatState(state), "http://localhost/").search), state);
  });
});

test("a URL is short and legible, and drops what it does not know", () => {
  assert.equal(
    formatState(parseState("?file=%2Fa%2Fb.js&view=none&x=1&service=s")),
    "?service=s&view=flame&file=/a/b.js",
  );
});

test("a trace's link opens its flame graph, also with no service", () => {
  assert.equal(formatState(parseState("?trace_id=ab")), "?view=flame&label=trace_id%3Dab");
});

test("another view keeps the selection, and another service only the range", () => {
  const state = parseState("?service=a&view=lines&from=now-1d&version=2&search=x&label=k=v");
  assert.equal(formatState(inView(state, "diff")), "?service=a&view=diff&from=now-1d&version=2&label=k%3Dv");
  assert.equal(formatState(inService(state, "b")), "?service=b&view=lines&from=now-1d");
});

test("a filter replaces the one on its name", () => {
  assert.deepEqual(withLabel(["zone=a=b", "host=x"], "zone=c"), ["host=x", "zone=c"]);
});

test("a line in a URL is a positive integer or nothing", () => {
  assert.deepEqual(["12", "0", "-1", "1e3", "", null].map(positiveInteger), [12, null, null, null, null, null]);
});

test("a place is named as far as it is known", () => {
  const places = [
    { file: "a.js", line: 3, column: 7 },
    { file: "a.js", column: 7 },
    { module: "libz.so", offset: "0x10" },
    {},
  ];
  assert.deepEqual(places.map(site).map(locationOf), ["a.js:3:7", "a.js", "libz.so+0x10", null]);
});

test("a frame is labelled by its place if it has no name, and by its line if asked", () => {
  assert.equal(labelOf(site({ function: "run", file: "a.js", line: 3, column: 7 }), true), "run:3:7");
  assert.equal(labelOf(site({ file: "/srv/a.js", line: 3 }), false), "(anonymous) a.js:3");
  assert.equal(labelOf(site({ module: "/lib/libz.so", reason: "no symbols" }), false), "(no symbols) libz.so");
});

test("a row with no line opens the source at its function", () => {
  const target = sourceState(parseState("?service=s"), site({ file: "a.js", function_file: "a.js", function_line: 4 }));
  assert.equal(formatState(target), "?service=s&view=source&file=a.js&line=4");
});

test("a method with no first line opens the source by its name", () => {
  const target = sourceState(parseState("?service=s"), site({ file: "A.java", function: "A.run" }));
  assert.equal(formatState(target), "?service=s&view=source&file=A.java&function=A.run");
});

test("a row of Files with no file is named by its binary, its reason or its kind", () => {
  const rows = [{ module: "/lib/libz.so" }, { kind: "unknown", reason: "code lost" }, { kind: "kernel" }];
  assert.deepEqual(rows.map(site).map(filelessName), ["/lib/libz.so", "(code lost)", "(kernel code)"]);
});

const RANGE = { from: "2026-03-02T12:00:00Z", to: "2026-03-02T13:00:00Z" };
const V1 = { name: "v1", first: "2026-03-01T00:00:00Z", last: "2026-03-01T09:00:00Z" };
const V2 = { name: "v2", first: V1.last, last: RANGE.to };

function baseUrl(text, labels) {
  const state = parseState("?service=s&view=diff");
  const choice = baseChoices(state, RANGE, { labels: [], ...labels }, [V1, V2], []).find((base) => base.text === text);
  return choice && formatState({ ...state, ...choice.value }).replace("?service=s&view=diff&", "");
}

test("a base is never a part of its selection", () => {
  assert.equal(baseUrl("version v1", { versions: [V1, V2] }), "version=v2&base_version=v1");
  assert.equal(baseUrl("version v2", { versions: [V2] }), undefined);
  const labels = [{ name: "zone", values: ["a", "b"] }];
  assert.equal(baseUrl("zone=a", { versions: [], labels }), "label=zone%3Db&base_label=zone%3Da");
});

test("a version that is gone from the range is compared in its last hour", () => {
  assert.equal(
    baseUrl("version v1", { versions: [V2] }),
    "version=v2&base_from=2026-03-01T08:00:00Z&base_to=2026-03-01T09:00:00Z&base_version=v1",
  );
});

test("an offer that narrows the selection to a version names both sides", () => {
  const offer = (query) => offerText(parseState(query), "version v1", { version: "v2", base_version: "v1" });
  assert.equal(offer("?service=s"), "Compare from version v1 to v2");
  assert.equal(offer("?service=s&version=v2"), "Compare with version v1");
});
