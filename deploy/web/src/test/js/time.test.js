import assert from "node:assert/strict";
import { test } from "node:test";
import { barAt, describeTallest, layOutBars, layOutTicks } from "../../main/resources/page/shell/timeline-layout.js";
import {
  DAY_MILLIS,
  earlier,
  HOUR_MILLIS,
  lastStretch,
  movedRange,
  parseTypedTime,
  spelledRange,
  typedTime,
} from "../../main/resources/page/time.js";
import { forSeeds } from "./fixtures.js";

const at = (clock) => `2026-03-01T${clock}:00Z`;

test("no range means the last hour", () => {
  assert.deepEqual(spelledRange({ from: null, to: null }), { from: "now-1h", to: "now" });
  assert.deepEqual(spelledRange({ from: null, to: at("14:00") }), { from: at("13:00"), to: at("14:00") });
});

test("a relative time stays relative, and a wrong one is left for the server to name", () => {
  const times = ["now", "now-90m", at("14:00"), "soon"].map((time) => earlier(time, DAY_MILLIS));
  assert.deepEqual(times, ["now-1d", "now-1530m", "2026-02-28T14:00:00Z", "soon"]);
});

test("a range moves no further than the present", () => {
  const range = { from: at("12:00"), to: at("13:00") };
  const nowMillis = Date.parse(at("13:10"));
  assert.deepEqual(movedRange(range, 0.5, 0.5, nowMillis), { from: at("12:10"), to: at("13:10") });
  assert.deepEqual(movedRange(range, -1, 1, nowMillis), { from: at("10:10"), to: at("13:10") });
});

test("a range keeps its length in whole minutes as it moves", () => {
  const range = { from: at("12:00"), to: at("12:01") };
  const nowMillis = Date.parse(at("12:00")) + 20_000;
  assert.deepEqual(movedRange(range, -1, -1, nowMillis), { from: at("11:59"), to: at("12:00") });
  assert.deepEqual(movedRange({ from: at("11:50"), to: at("12:00") }, 1, 1, nowMillis), {
    from: at("11:51"),
    to: at("12:01"),
  });
});

test("times are typed on the reader's clock, unless they name a zone", () => {
  process.env.TZ = "Europe/Berlin";
  assert.deepEqual([at("13:00"), "2026-07-01T22:00:30Z", "now-5m"].map(typedTime), [
    "2026-03-01 14:00",
    "2026-07-02 00:00:30",
    "now-5m",
  ]);
  assert.deepEqual(["2026-03-01 14:00", "2026-03-01T9:05:00", "2026-03-02", at("14:00"), "now"].map(parseTypedTime), [
    at("13:00"),
    at("08:05"),
    at("23:00"),
    at("14:00"),
    "now",
  ]);
  for (const text of ["2026-02-30 10:00", "2026-03-29 02:30", "2026-03-01 25:00", "noon"])
    assert.equal(parseTypedTime(text), null, text);
});

test("the tallest bar is named for what it stands for", () => {
  const steps = [
    { start: at("12:00"), seconds: 120, weight: 30 },
    { start: at("12:02"), seconds: 60, weight: 20 },
  ];
  const described = (measure, unit) => describeTallest(layOutBars(steps, measure !== "amount"), { measure, unit });
  assert.equal(described("amount", "bytes"), "Tallest bar: 20 B in 1 minute");
  assert.equal(described("level", "goroutines"), "Tallest bar: 30 goroutines, the mean of 2 minutes");
  assert.equal(described("since start", "objects"), "Tallest bar: 30 objects since the start");
});

test("the last stretch of a service starts no earlier than the service", () => {
  assert.equal(lastStretch({ first: at("12:50"), last: at("13:00") }, HOUR_MILLIS).from, at("12:50"));
  assert.equal(lastStretch({ first: at("02:00"), last: at("13:00") }, HOUR_MILLIS).from, at("12:00"));
});

test("a rolled-up step is wider and no higher, and a gap is not a zero", () => {
  const steps = [
    { start: at("12:00"), seconds: 120, samples: 240, weight: 1200 },
    { start: at("12:02"), seconds: 60, samples: null, weight: null },
    { start: at("12:03"), seconds: 60, samples: 120, weight: 0 },
  ];
  const bars = layOutBars(steps, false);
  assert.deepEqual(
    bars.map(({ right }) => right),
    [0.5, 0.75, 1],
  );
  assert.deepEqual(
    bars.map(({ rate }) => rate),
    [10, null, 0],
  );
  assert.deepEqual(
    layOutBars(steps, true).map(({ rate }) => rate),
    [1200, null, 0],
  );
  assert.deepEqual(
    [-1, 0.49, 0.5, 2].map((position) => barAt(bars, position)),
    [0, 0, 1, 2],
  );
});

test("ticks fit their room, lie in the range, and are round on the reader's clock", () => {
  forSeeds((random) => {
    const fromMillis = Date.parse(at("00:00")) + random(DAY_MILLIS);
    const zoneMillis = (random(48) - 24) * 0.5 * HOUR_MILLIS;
    const maxCount = 2 + random(20);
    const ticks = layOutTicks(fromMillis, fromMillis + 60_000 * (1 + random(10 ** random(6))), maxCount, zoneMillis);
    assert.ok(ticks.length <= maxCount);
    for (const { left } of ticks) assert.ok(left >= 0 && left < 1);
    if (ticks.length > 1) assert.equal((ticks[0].millis + zoneMillis) % (ticks[1].millis - ticks[0].millis), 0);
  });
});
