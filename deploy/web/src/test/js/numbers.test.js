import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatCount,
  formatPoints,
  formatShare,
  formatVersion,
  formatWeight,
  shareOf,
  UNKNOWN,
} from "../../main/resources/page/format.js";
import { countsSamples, measureOf } from "../../main/resources/page/measure.js";
import { doubtsIn } from "../../main/resources/page/shell/doubts.js";
import { counts, summary } from "./fixtures.js";

test("what is unknown is never shown as zero", () => {
  for (const text of [formatCount(null), formatWeight(null, "bytes"), formatShare(shareOf(0, 0))])
    assert.equal(text, UNKNOWN);
});

test("only nothing is 0% and only everything is 100%", () => {
  assert.deepEqual([0, 1e-9, 0.0005, 0.1234, 0.99999, 1].map(formatShare), [
    "0%",
    "<0.1%",
    "0.1%",
    "12.3%",
    ">99.9%",
    "100%",
  ]);
});

test("a change keeps its sign, however small", () => {
  assert.deepEqual([0.1234, -0.005, 1e-9, 0].map(formatPoints), ["+12.34", "−0.50", "+<0.01", "0"]);
});

test("a weight is scaled if its unit is known", () => {
  assert.equal(formatWeight(1_500_000, "nanoseconds"), "1.5 ms");
  assert.equal(formatWeight(3 * 2 ** 20, "bytes"), "3.15 MB");
  assert.equal(formatWeight(0, "bytes"), "0 B");
  assert.equal(formatWeight(999_900, "bytes"), "1 MB");
  assert.equal(formatWeight(7_384e9, "nanoseconds"), "7,380 s");
  assert.equal(formatWeight(12345, "constructor"), "12,345 constructor");
});

test("weights make the shares, whatever the unit", () => {
  const shown = (unit) => {
    const measure = measureOf({ selection: { event: { unit } }, summary: summary({ weight: 400 }) });
    const amount = measure.of(counts(10), "charged");
    return [measure.spelled(amount), measure.brief(amount), measure.percent(amount)];
  };
  assert.deepEqual(shown("samples"), ["100 samples", "100", "25.0%"]);
  assert.deepEqual(shown("bytes"), ["100 B", "100 B", "25.0%"]);
});

test("goroutines, objects and deoptimizations are no samples", () => {
  const events = [
    { name: "cpu", measure: "cpu time", counted: true },
    { name: "cpu", measure: "cpu time", counted: false },
    { name: "goroutine", measure: "level", counted: true },
    { name: "alloc_objects", measure: "since start", counted: true },
    { name: "deoptimization", measure: "amount", counted: true },
  ];
  assert.deepEqual(events.map(countsSamples), [true, false, false, false, false]);
});

test("a mean keeps its fraction", () => {
  assert.deepEqual(
    [0.0333, 1, 2.5, 1234.5].map((mean) => formatWeight(mean, "goroutines")),
    ["0.0333 goroutines", "1 goroutine", "2.5 goroutines", "1,235 goroutines"],
  );
});

test("shed samples are a share of all that were taken, since they are in no other count", () => {
  assert.equal(doubtsIn(summary({ weight: 75, shed: 25 })).find(({ name }) => name === "shed").share, 0.25);
});

test("unresolved samples are summed, with the largest reason first and the modules named", () => {
  const [doubt] = doubtsIn(
    summary({
      weight: 100,
      unresolved: { "code lost": 5, "no symbols": 20 },
      without_symbols_by_module: { "/lib/libz.so": 20 },
    }),
  );
  assert.deepEqual([doubt.share, doubt.brief], [0.25, "no symbols, code lost"]);
  assert.equal(doubt.reasons.at(-1), "Without symbols: libz.so 20.0%.");
});

test("with no samples, no doubt has a share", () => {
  for (const { share } of doubtsIn(summary({ samples: 0, weight: 0 }))) assert.equal(share, null);
});

test("only a commit's whole hash is shortened", () => {
  const versions = ["b8f3ff8abef7c0f4685f604c1adfd2dadbce08fa", "b8f3ff8abef7c0f4685f", "v1.10", ""];
  assert.deepEqual(versions.map(formatVersion), ["b8f3ff8abef7", "b8f3ff8abef7c0f4685f", "v1.10", "(none)"]);
});
