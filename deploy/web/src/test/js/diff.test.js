import assert from "node:assert/strict";
import { test } from "node:test";
import { baseState } from "../../main/resources/page/diff/bases.js";
import {
  formatCores,
  formatGrowth,
  gaugesDisagree,
  gaugesOf,
  signed,
  verdictOf,
} from "../../main/resources/page/diff/costs.js";
import { countedRows, foldRuns, splitAtEdit, sumOf, withRows } from "../../main/resources/page/diff/lines.js";
import { formatState, parseState } from "../../main/resources/page/state.js";
import { forSeeds, site } from "./fixtures.js";

const row = (fields) => ({
  ...site({ file: "a.js", function_file: "a.js", function_line: 1 }),
  samples: 1,
  compared: null,
  ...fields,
});

test("a row stands at its own side's line, and one with no line at none", () => {
  const lines = [
    { base_line: null, line: 1 },
    { base_line: 1, line: 2 },
    { base_line: 2, line: null },
  ];
  const rows = [
    row({ line: 2 }),
    row({ line: 2, samples: 0 }),
    row({}),
    row({ compared: "whole function" }),
    row({ line: 9 }),
  ];
  assert.deepEqual(
    withRows({ lines, rows }).map((line) => line.rows),
    [[rows[3]], [rows[0]], [rows[1]]],
  );
});

test("a line adds up its columns, unless they are totals", () => {
  const rows = [
    { change: 0.25, noise: true },
    { change: -0.5, noise: false },
  ];
  assert.deepEqual(sumOf(countedRows(rows, false)), { change: -0.25, noise: false });
  assert.deepEqual(countedRows(rows, true), [rows[1]]);
});

test("runs hold every line once, and fold none within five of a wanted one", () => {
  forSeeds((random) => {
    const wanted = Array.from({ length: random(120) }, () => random(25) === 0);
    const folded = foldRuns(wanted).flatMap(({ start, end, isFolded }) => Array(end - start).fill(isFolded));
    assert.equal(folded.length, wanted.length);
    folded.forEach((isFolded, index) =>
      assert.ok(!isFolded || !wanted.slice(Math.max(0, index - 5), index + 6).includes(true)),
    );
  });
  assert.deepEqual(foldRuns([true, ...Array(20).fill(false)]).at(-1), { start: 6, end: 21, isFolded: true });
});

test("an edit is marked by whole words", () => {
  assert.deepEqual(splitAtEdit("x = total + 1;", "x = tonal + 1;"), ["x = ", "total", " + 1;"]);
  assert.deepEqual(splitAtEdit("f(a)", "f(a, a)"), ["f(a", "", ")"]);
});

test("a run that is slower everywhere is not called noise", () => {
  const steady = { base: 1, selection: 1, change: 0, noise: true };
  const doubled = { base: 1, selection: 2, change: 1, noise: false };
  const diff = { selection: { event: { unit: "nanoseconds", measure: "cpu time" } }, rows: [{ noise: true }] };
  assert.match(verdictOf({ ...diff, cores: doubled, weight: doubled }), /^Cores rose evenly/);
  assert.match(verdictOf({ ...diff, cores: steady, weight: doubled }), /^CPU time rose evenly/);
  assert.match(verdictOf({ ...diff, cores: steady, weight: steady }), /^Sampling noise/);
  assert.deepEqual(
    gaugesOf({ ...diff, cores: null, weight: steady }).map(({ name }) => name),
    ["CPU time"],
  );
  assert.equal(formatGrowth(doubled), "+100%");
});

test("a small part of a core is not shown as none", () => {
  assert.deepEqual(
    [0, 1e-6, -0.25, 12].map((cores) => signed(cores, formatCores)),
    ["0", "+<0.001", "−0.250", "+12.00"],
  );
});

test("a base in another service has its own version and event", () => {
  const state = parseState("?service=a&view=diff&version=2&event=cpu-clock&base_service=b");
  assert.equal(
    formatState(baseState(state, { from: "x", to: "y", event: { name: "cpu" } })),
    "?service=b&view=diff&from=x&to=y&event=cpu",
  );
});

test("cores and CPU time disagree only if they move apart beyond noise", () => {
  const weight = { change: 1.58e9, noise: false };
  const allCores = [
    { change: -0.12, noise: false },
    { change: -0.12, noise: true },
    { change: 0.1, noise: false },
    null,
  ];
  assert.deepEqual(
    allCores.map((cores) => gaugesDisagree({ cores, weight })),
    [true, false, false, false],
  );
});
