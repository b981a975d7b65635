import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buildTree,
  layOutRows,
  neighbour,
  NO_NODE,
  nodeAt,
  hasAllSelf,
  nodeForKey,
  outermostMatches,
  ROOT,
  selfByKind,
  zoomKey,
} from "../../main/resources/page/flame/tree.js";
import { FOLD, foldRuntime } from "../../main/resources/page/flame/fold.js";
import { kindOf } from "../../main/resources/page/kinds.js";
import { forSeeds, site } from "./fixtures.js";

const NAMES = [..."abcd"];

/** The API's columns for stacks such as `["abc", 3]`, in which each letter is a frame, the outermost first. */
function flameOf(stacks) {
  const paths = [...new Set(stacks.flatMap(([stack]) => [...stack].map((_, end) => stack.slice(0, end + 1))))].sort();
  return {
    paths,
    frames: NAMES.map((name) => ({
      ...site({ function: name, kind: name === "d" ? "kernel" : "native", runtime: "ab".includes(name) }),
      inlined: false,
    })),
    parents: paths.map((path) => paths.indexOf(path.slice(0, -1))),
    node_frames: paths.map((path) => NAMES.indexOf(path.at(-1))),
    self: paths.map((path) => samplesWhere(stacks, (stack) => stack === path)),
    total: paths.map((path) => samplesWhere(stacks, (stack) => stack.startsWith(path))),
    stacks_total: samplesWhere(stacks, () => true),
  };
}

function samplesWhere(stacks, holds) {
  return stacks.reduce((sum, [stack, samples]) => sum + (holds(stack) ? samples : 0), 0);
}

function randomStacks(random) {
  const stack = () => Array.from({ length: 1 + random(6) }, () => NAMES[random(NAMES.length)]).join("");
  return Array.from({ length: random(30) }, () => [stack(), 1 + random(10 ** random(5))]);
}

test("a zoom shows exactly the boxes that are wide enough, in proportion, inside their callers and apart", () => {
  forSeeds((random) => {
    const flame = flameOf(randomStacks(random));
    const tree = buildTree(flame);
    const paths = ["", ...flame.paths];
    const zoom = random(tree.size);
    const widthOf = (node) => Math.min(1000, tree.totals[node] * (1000 / tree.totals[zoom]) || 1000);
    const rows = layOutRows(tree, zoom, 1000);

    const expected = [...paths.keys()].filter(
      (node) => paths[zoom].startsWith(paths[node]) || (paths[node].startsWith(paths[zoom]) && widthOf(node) >= 0.5),
    );
    assert.deepEqual(
      rows
        .flat()
        .map(({ node }) => node)
        .sort((a, b) => a - b),
      expected,
    );
    rows.forEach((row, depth) =>
      row.forEach(({ node, leftPixels, widthPixels }, index) => {
        assert.equal(paths[node].length, depth);
        assert.ok(Math.abs(widthPixels - widthOf(node)) < 1e-6);
        assert.ok(leftPixels + widthPixels <= (row[index + 1]?.leftPixels ?? 1000) + 1e-6);
        assert.equal(nodeAt(rows, depth, leftPixels + widthPixels / 2), node);
        assert.equal(
          nodeAt(rows, depth - 1, leftPixels + widthPixels / 2),
          paths.indexOf(paths[node].slice(0, -1) || (depth ? "" : null)),
        );
      }),
    );
  });
});

test("a search counts each sample once, however often its stack matches", () => {
  forSeeds((random) => {
    const stacks = randomStacks(random);
    const tree = buildTree(flameOf(stacks));
    const nodes = outermostMatches(tree, [true, false, true, false]);
    const matched = nodes.reduce((sum, node) => sum + tree.totals[node], 0);
    assert.equal(
      matched,
      samplesWhere(stacks, (stack) => /[ac]/.test(stack)),
    );
  });
});

test("a shared zoom finds the same stack after more samples have come", () => {
  forSeeds((random) => {
    const stacks = randomStacks(random);
    const [before, after] = [flameOf(stacks), flameOf([...randomStacks(random), ...stacks])];
    const [oldTree, newTree] = [buildTree(before), buildTree(after)];
    before.paths.forEach((path, index) =>
      assert.equal(after.paths[nodeForKey(newTree, zoomKey(oldTree, index + 1)) - 1], path),
    );
  });
});

test("a zoom that names no node shows the whole graph", () => {
  const tree = buildTree(flameOf([["ab", 1]]));
  for (const key of [null, "", "zzzz", "<script>"]) assert.equal(nodeForKey(tree, key), ROOT);
});

test("the arrows go to the widest callee, across to a cousin, and stop at the edges", () => {
  const flame = flameOf(Object.entries({ ab: 1, ac: 5, bd: 2 }));
  const tree = buildTree(flame);
  const rows = layOutRows(tree, ROOT, 800);
  const paths = ["", ...flame.paths];
  const step = (path, direction) => paths[neighbour(tree, rows, paths.indexOf(path), direction)];
  assert.deepEqual(
    [step("a", "down"), step("ac", "right"), step("ac", "left"), step("bd", "up")],
    ["ac", "bd", "ab", "b"],
  );
  assert.deepEqual(
    [step("", "up"), step("ab", "left"), step("bd", "right"), step("bd", "down")],
    ["", "ab", "bd", "bd"],
  );
});

test("the room under a frame's own samples holds no node", () => {
  const rows = layOutRows(buildTree(flameOf(Object.entries({ a: 1, ab: 1 }))), ROOT, 100);
  assert.equal(nodeAt(rows, 2, 75), NO_NODE);
});

test("the legend sums self by kind", () => {
  const tree = buildTree(flameOf(Object.entries({ a: 1, ad: 5, db: 2 })));
  assert.deepEqual(Object.fromEntries(selfByKind(tree)), { kernel: 5, native: 3 });
});

test("the legend has shares for rounded means, and none if frames were left out", () => {
  const thirds = flameOf(Object.entries({ a: 0.333333, b: 0.333333, c: 0.333333 }));
  assert.equal(hasAllSelf(buildTree({ ...thirds, stacks_total: 1 })), true);
  assert.equal(hasAllSelf(buildTree({ ...thirds, stacks_total: 1.1 })), false);
});

test("a stack of 100,000 frames needs no recursion", () => {
  const ones = new Array(100_000).fill(1);
  const parents = ones.map((_, index) => index - 1);
  const tree = buildTree({ ...flameOf([["a", 1]]), parents, node_frames: ones, self: ones, total: ones });
  assert.equal(layOutRows(tree, ROOT, 100).length, 100_001);
});

/** Each node as `[path, self, total]`, in the order of the paths. The fold is `*`. */
function nodesOf({ frames, parents, node_frames, self, total }) {
  const paths = [];
  parents.forEach((parent, node) => {
    const frame = frames[node_frames[node]];
    paths.push((paths[parent] ?? "") + (frame === FOLD ? "*" : frame.function));
  });
  return paths.map((path, node) => [path, self[node], total[node]]).sort();
}

test("folding gives the graph of the stacks with the runtime's first frames written as one", () => {
  forSeeds((random) => {
    const stacks = Array.from({ length: 1 + random(12) }, () => [
      Array.from({ length: 1 + random(6) }, () => NAMES[random(NAMES.length)]).join(""),
      1 + random(9),
    ]);
    const rewritten = stacks.map(([stack, samples]) => [stack.replace(/^[ab]+(?=[cd])/, "*"), samples]);
    const hidden = new Set(stacks.flatMap(([stack]) => [...(/^[ab]+(?=[cd])/.exec(stack)?.[0] ?? "")]));

    const folding = foldRuntime(flameOf(stacks));

    if (hidden.size === 0) return assert.equal(folding, null);
    const { paths, self, total } = flameOf(rewritten);
    assert.deepEqual(nodesOf(folding.flame), paths.map((path, node) => [path, self[node], total[node]]).sort());
    assert.deepEqual(new Set([...folding.foldedFrames].map((frame) => NAMES[frame])), hidden);
    const tree = buildTree(folding.flame);
    for (let node = 1; node < tree.size; node++) assert.ok(node < tree.subtreeEnds[tree.parents[node]]);
  });
});

test("a stack with no frame of the program's stays beside the fold", () => {
  const { flame } = foldRuntime(
    flameOf([
      ["abc", 5],
      ["ab", 2],
    ]),
  );
  assert.deepEqual(nodesOf(flame), [
    ["*", 0, 5],
    ["*c", 5, 5],
    ["a", 0, 2],
    ["ab", 2, 2],
  ]);
});

test("the rounding of means leaves no frame of the runtime beside the fold", () => {
  const flame = flameOf([
    ["ac", 0.1],
    ["ad", 0.7],
  ]);
  flame.total[0] = 0.8;
  assert.deepEqual(
    nodesOf(foldRuntime(flame).flame).map(([path]) => path),
    ["*", "*c", "*d"],
  );
});

test("a zoom below the fold holds whichever of the runtime's frames led there", () => {
  const [one, other] = ["abc", "bc"].map((stack) => buildTree(foldRuntime(flameOf([[stack, 1]])).flame));
  assert.equal(nodeForKey(other, zoomKey(one, 2)), 2);
});

test("a named frame of no stated kind is the program's or the runtime's, and only a nameless one is unknown", () => {
  const kinds = [{ function: "main" }, { function: "runtime.main", runtime: true }, { function: "(program)" }, {}];
  assert.deepEqual(
    kinds.map((fields) => kindOf(site({ kind: "unknown", ...fields }))),
    ["program", "runtime", "unknown", "unknown"],
  );
});
