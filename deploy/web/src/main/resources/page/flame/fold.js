// Folds the runtime's frames above the program's into one. Every stack keeps its weight, so every width stays true.

/** @import { Flame } from "#api" */
/** @typedef {Pick<Flame, "frames" | "parents" | "node_frames" | "self" | "total" | "stacks_total">} Columns */
/** @typedef {{ frame: number, self: number, total: number, callees: Map<number, Branch> }} Branch */

const NO_PARENT = -1;
/** Means are rounded, so what is left of a total after its callees may be only that rounding. */
const ROUNDING = 1e-9;

/** It is the same in all counts, so that a zoom in a URL stays good. @type {Flame["frames"][number]} */
export const FOLD = {
  function: "The runtime's frames",
  function_file: null,
  function_line: null,
  function_column: null,
  file: null,
  line: null,
  column: null,
  kind: "unknown",
  tier: null,
  module: null,
  build_id: null,
  offset: null,
  reason: null,
  group: null,
  inferred: false,
  uncertain: false,
  inlined: false,
  runtime: true,
};

/**
 * In each stack, all frames above the program's first become `FOLD`, which is the last of the result's frames. A stack
 * with no frame of the program's stays as it is. Null if there is nothing to fold.
 * @param {Columns} flame @returns {{ flame: Columns, foldedFrames: Set<number> } | null}
 */
export function foldRuntime(flame) {
  const { isAboveProgram, programTotals } = findRuntimeAbove(flame);
  const foldedFrames = new Set(flame.node_frames.filter((_, node) => programTotals[node] > 0));
  if (foldedFrames.size === 0) return null;

  const root = newBranch(NO_PARENT);
  const fold = calleeOf(root, flame.frames.length);
  /** @type {Branch[]} */
  const branches = [];
  flame.parents.forEach((parent, node) => {
    const entersProgram = parent !== NO_PARENT && isAboveProgram[parent] && !isAboveProgram[node];
    if (entersProgram) fold.total += flame.total[node];
    const branch = calleeOf(entersProgram ? fold : (branches[parent] ?? root), flame.node_frames[node]);
    const left = flame.total[node] - programTotals[node];
    if (left > ROUNDING * flame.total[node]) branch.total += left;
    branch.self += flame.self[node];
    branches.push(branch);
  });
  return {
    flame: { ...columnsOf(root), frames: [...flame.frames, FOLD], stacks_total: flame.stacks_total },
    foldedFrames,
  };
}

/** The nodes that have only the runtime from the root down, and how much of each goes on into the program. @param {Columns} flame */
function findRuntimeAbove({ frames, parents, node_frames, total }) {
  /** @type {boolean[]} */
  const isAboveProgram = [];
  parents.forEach((parent, node) =>
    isAboveProgram.push(frames[node_frames[node]].runtime && (parent === NO_PARENT || isAboveProgram[parent])),
  );
  const programTotals = new Float64Array(parents.length);
  for (let node = parents.length - 1; node >= 0; node--) {
    if (isAboveProgram[parents[node]])
      programTotals[parents[node]] += isAboveProgram[node] ? programTotals[node] : total[node];
  }
  return { isAboveProgram, programTotals };
}

/** @param {number} frame @returns {Branch} */
function newBranch(frame) {
  return { frame, self: 0, total: 0, callees: new Map() };
}

/** @param {Branch} caller @param {number} frame */
function calleeOf(caller, frame) {
  let callee = caller.callees.get(frame);
  if (callee === undefined) caller.callees.set(frame, (callee = newBranch(frame)));
  return callee;
}

/** In pre-order and without the empty branches. A stack may be too deep for recursion. @param {Branch} root */
function columnsOf(root) {
  /** @type {Record<"parents" | "node_frames" | "self" | "total", number[]>} */
  const columns = { parents: [], node_frames: [], self: [], total: [] };
  const open = [{ node: NO_PARENT, callees: root.callees.values() }];
  while (open.length > 0) {
    const caller = open[open.length - 1];
    const branch = caller.callees.next().value;
    if (branch === undefined) {
      open.pop();
    } else if (branch.total > 0) {
      open.push({ node: columns.parents.length, callees: branch.callees.values() });
      columns.parents.push(caller.node);
      columns.node_frames.push(branch.frame);
      columns.self.push(branch.self);
      columns.total.push(branch.total);
    }
  }
  return columns;
}
