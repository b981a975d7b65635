// The flame graph's geometry. Nodes are in pre-order, so a subtree is a run of indexes and is skipped in one step.
import { hashSite } from "../site.js";
import { kindOf } from "../kinds.js";

/** @import { Columns } from "./fold.js" */
/** @typedef {ReturnType<typeof buildTree>} Tree */
/** @typedef {{ node: number, leftPixels: number, widthPixels: number }} Box */

/** Stands for all stacks, above the API's outermost frames. */
export const ROOT = 0;
export const NO_NODE = -1;

const MIN_BOX_PIXELS = 0.5;

/** @param {Columns} flame */
export function buildTree(flame) {
  const size = flame.parents.length + 1;
  const tree = {
    size,
    frames: flame.frames,
    frameIndexes: new Int32Array(size).fill(NO_NODE),
    parents: new Int32Array(size).fill(NO_NODE),
    depths: new Int32Array(size),
    subtreeEnds: new Int32Array(size),
    starts: new Float64Array(size),
    selves: new Float64Array(size),
    totals: new Float64Array(size),
    /** Of the frames from the root, so that a zoom in a URL finds its node in other counts too. */
    pathHashes: new Uint32Array(size),
  };
  tree.frameIndexes.set(flame.node_frames, 1);
  tree.selves.set(flame.self, 1);
  tree.totals.set(flame.total, 1);
  tree.totals[ROOT] = flame.stacks_total;

  const frameHashes = flame.frames.map((frame) => hashSite(frame) + Number(frame.inlined));
  const nextChildStarts = new Float64Array(size);
  for (let node = 1; node < size; node++) {
    const parent = flame.parents[node - 1] + 1;
    tree.parents[node] = parent;
    tree.depths[node] = tree.depths[parent] + 1;
    tree.starts[node] = nextChildStarts[node] = nextChildStarts[parent];
    nextChildStarts[parent] += tree.totals[node];
    const mixed = Math.imul(tree.pathHashes[parent] ^ frameHashes[tree.frameIndexes[node]], 0x9e3779b1);
    tree.pathHashes[node] = mixed ^ (mixed >>> 15);
  }
  for (let node = size - 1; node >= 0; node--) {
    tree.subtreeEnds[node] ||= node + 1;
    if (node !== ROOT) tree.subtreeEnds[tree.parents[node]] ||= tree.subtreeEnds[node];
  }
  return tree;
}

/** Null for the root. @param {Tree} tree @param {number} node */
export function frameOf(tree, node) {
  return node === ROOT ? null : tree.frames[tree.frameIndexes[node]];
}

/** @param {Tree} tree @param {number} node */
export function zoomKey(tree, node) {
  return node === ROOT ? null : tree.pathHashes[node].toString(36);
}

/** The root if the tree has no such path. @param {Tree} tree @param {string | null} key */
export function nodeForKey(tree, key) {
  return key === null ? ROOT : Math.max(ROOT, tree.pathHashes.indexOf(parseInt(key, 36)));
}

/** The boxes wide enough to see, by depth and from the left. @param {Tree} tree @param {number} zoom @param {number} widthPixels */
export function layOutRows(tree, zoom, widthPixels) {
  /** @type {Box[][]} */
  const rows = [];
  for (let node = zoom; node !== NO_NODE; node = tree.parents[node]) rows.push([{ node, leftPixels: 0, widthPixels }]);
  rows.reverse();
  const scale = widthPixels / (tree.totals[zoom] || 1);
  for (let node = zoom + 1; node < tree.subtreeEnds[zoom];) {
    const boxPixels = tree.totals[node] * scale;
    if (boxPixels < MIN_BOX_PIXELS) {
      node = tree.subtreeEnds[node];
    } else {
      const leftPixels = (tree.starts[node] - tree.starts[zoom]) * scale;
      (rows[tree.depths[node]] ??= []).push({ node, leftPixels, widthPixels: boxPixels });
      node++;
    }
  }
  return rows;
}

/** @param {Box[][]} rows @param {number} depth @param {number} xPixels */
export function nodeAt(rows, depth, xPixels) {
  return (
    rows[depth]?.find((box) => xPixels >= box.leftPixels && xPixels < box.leftPixels + box.widthPixels)?.node ?? NO_NODE
  );
}

/**
 * Where an arrow key leads, among the visible boxes. Down is to the widest callee.
 * @param {Tree} tree @param {Box[][]} rows @param {number} node @param {"up" | "down" | "left" | "right"} direction
 */
export function neighbour(tree, rows, node, direction) {
  const depth = tree.depths[node];
  if (direction === "up") return Math.max(ROOT, tree.parents[node]);
  if (direction === "down") {
    const callees = (rows[depth + 1] ?? []).filter((box) => tree.parents[box.node] === node);
    return callees.sort((a, b) => b.widthPixels - a.widthPixels)[0]?.node ?? node;
  }
  const row = rows[depth] ?? [];
  const box =
    direction === "left" ? row.findLast((other) => other.node < node) : row.find((other) => other.node > node);
  return box?.node ?? node;
}

/** The matches that lie under no other, so that their totals add up. @param {Tree} tree @param {boolean[]} matchesByFrame */
export function outermostMatches(tree, matchesByFrame) {
  const nodes = [];
  for (let node = 1; node < tree.size;) {
    if (matchesByFrame[tree.frameIndexes[node]]) {
      nodes.push(node);
      node = tree.subtreeEnds[node];
    } else {
      node++;
    }
  }
  return nodes;
}

/** Every kind in the tree with its self amount, the largest first. @param {Tree} tree */
export function selfByKind(tree) {
  const selfByFrame = new Float64Array(tree.frames.length);
  for (let node = 1; node < tree.size; node++) selfByFrame[tree.frameIndexes[node]] += tree.selves[node];
  /** @type {Map<string, number>} */
  const sums = new Map();
  tree.frames.map(kindOf).forEach((kind, index) => sums.set(kind, (sums.get(kind) ?? 0) + selfByFrame[index]));
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/** Frames that were left out took their self with them. Means and huge sums are rounded, so they never add up exactly. @param {Tree} tree */
export function hasAllSelf(tree) {
  return tree.selves.reduce((sum, self) => sum + self, 0) >= 0.9999 * tree.totals[ROOT];
}
