import assert from "node:assert/strict";
import { test } from "node:test";
import { measureOf } from "../../main/resources/page/measure.js";
import { heatOf } from "../../main/resources/page/source/heat.js";
import { cutIndex, markColumns } from "../../main/resources/page/source/marks.js";
import { notesOf } from "../../main/resources/page/source/notes.js";
import {
  buildRows,
  indexOfPlace,
  indexOfText,
  MAX_LINE_UNITS,
  sampledIndexes,
} from "../../main/resources/page/source/rows.js";
import { column, counts, forSeeds, sourceLine, summary } from "./fixtures.js";

function markedTexts(text, ...indexes) {
  const columns = indexes.map((index) => column(index + 1, index));
  return markColumns(text, columns).flatMap((piece) => (piece.column === null ? [] : [piece.text]));
}

test("a mark covers the name or the operator at its column", () => {
  assert.deepEqual(markedTexts("sum += größe.at(i) >>> 3;", 4, 7, 12, 15, 19), ["+=", "größe", ".at", "(", ">>>"]);
});

test("a mark ends where the next starts", () => {
  assert.deepEqual(markedTexts("abcdef", 0, 2), ["ab", "cdef"]);
});

test("a mark covers a whole expression, around the marks of those within it", () => {
  const expression = (index, textEnd) => ({ ...column(index + 1, index), text_end: textEnd });
  const pieces = markColumns("x = f(g(y), 2) + 1", [expression(4, 14), expression(6, 10)]);

  assert.deepEqual(
    pieces.map((piece) => [piece.text, piece.column?.column]),
    [
      ["x = ", undefined],
      ["f(", 5],
      ["g(y)", 7],
      [", 2)", 5],
      [" + 1", undefined],
    ],
  );
});

test("marking changes no text and splits no character", () => {
  const alphabet = [..."ab_ .(+=\té😀𝒳"];
  forSeeds((random) => {
    const text = Array.from({ length: random(120) }, () => alphabet[random(alphabet.length)]).join("");
    const place = () => cutIndex(text, random(text.length + 4) - 2);
    const ascending = (length) => Array.from({ length }, place).sort((a, b) => a - b);
    const columns = ascending(random(8)).map((index) => column(index + 1, random(6) === 0 ? null : index));
    const [start, end] = ascending(2);
    const pieces = markColumns(text, columns, start, end);

    assert.equal(pieces.map((piece) => piece.text).join(""), text.slice(start, end));
    let index = start;
    for (const piece of pieces) {
      assert.ok(piece.text !== "" && piece.text.isWellFormed());
      if (piece.column !== null) assert.equal(piece.column.text_index, index);
      index += piece.text.length;
    }
  });
});

test("every line of the text and every line with counts gets one row, in order", () => {
  forSeeds((random) => {
    const text = random(4) === 0 ? null : Array.from({ length: random(20) }, (_, index) => `line ${index + 1}`);
    const numbers = Array.from({ length: 25 }, (_, index) => index + 1);
    const sampled = [...numbers, null].filter(() => random(3) === 0);
    const rows = buildRows({ text, lines: sampled.map((number) => sourceLine(number)) });

    const expected = [...numbers, null]
      .map((number) => [number, text?.[number - 1] ?? null, sampled.includes(number)])
      .filter(([, lineText, isSampled]) => lineText !== null || isSampled);
    assert.deepEqual(
      rows.map((row) => [row.number, row.text, row.counts !== null]),
      expected,
    );
  });
});

test("a minified line gets a row for each sampled column, which a link can name", () => {
  const columns = [column(10, 9), column(300, 299)];
  const rows = buildRows({ text: ["a", "x".repeat(MAX_LINE_UNITS * 2), "b"], lines: [sourceLine(2, { columns })] });
  assert.deepEqual(
    rows.map(({ type }) => type),
    ["line", "line", "excerpt", "excerpt", "line"],
  );
  assert.deepEqual(sampledIndexes(rows), [2, 3]);
  assert.deepEqual(
    [indexOfPlace(rows, 2, 300), indexOfPlace(rows, 2, null), indexOfPlace(rows, 4, null)],
    [3, 1, null],
  );
});

test("finding text ignores case and goes round the end", () => {
  const rows = buildRows({ text: ["Alpha", "beta", "gamma"], lines: [] });
  assert.deepEqual([indexOfText(rows, "alpha", 1), indexOfText(rows, "delta", 0)], [0, null]);
});

test("heat follows the chosen count, and samples with no line are never the hottest place", () => {
  const lines = [sourceLine(1, counts(0, 90)), sourceLine(2, counts(10)), sourceLine(null, counts(40))];
  const source = { text: ["call()", "work"], lines, selection: { event: null }, summary: summary() };
  const heat = (count) => heatOf(source, buildRows(source), measureOf(source), count);
  assert.deepEqual(heat("charged").hottestFirst, [1, 0]);
  assert.deepEqual(heat("total").hottestFirst, [0, 1]);
});

test("a JVM's profile is put in words, less what is unknown or tells nothing", () => {
  const outcomes = [
    { name: "jump", line: 9, probability: 0.75 },
    { name: "next", line: null, probability: 0.25 },
  ];
  const line = sourceLine(7, {
    deoptimizations: [{ reason: null, count: 1 }],
    methods: [{ function: "A.run", deoptimizations: null }],
    instructions: [
      { type: "branch", bytecode_index: 3, executions: 4000, outcomes, exception_seen: null },
      { type: "call", bytecode_index: 8, executions: 4000, outcomes: [], exception_seen: false },
    ],
  });
  assert.deepEqual(
    notesOf(line).map(({ tag, text }) => `${tag} ${text}`),
    ["deoptimized 1 time: reason unknown", "branch 75.0% jump → line 9, 25.0% next · 4,000 times"],
  );
});

test("a line with neither samples nor notes is a plain one", () => {
  const lines = [sourceLine(1, { ...counts(0), methods: [{ function: "A.neverRun", deoptimizations: null }] })];
  assert.deepEqual(buildRows({ text: ["a"], lines }), [{ type: "line", number: 1, text: "a", counts: null }]);
});
