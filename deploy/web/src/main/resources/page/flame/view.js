// The flame graph with its search, its legend and the selected frame.
import { searchBox, segments } from "../controls.js";
import { fill, h } from "../dom.js";
import { formatShare, plural, shareOf } from "../format.js";
import { measureOf } from "../measure.js";
import { amend, currentState, go } from "../router.js";
import { action, message } from "../shell/messages.js";
import { functionTag, kindTag, locationLink, swatch } from "../site-parts.js";
import { labelOf, locationOf, nameOf, sourceState } from "../site.js";
import { inView, oneOf, selectionQuery } from "../state.js";
import { FOLD, foldRuntime } from "./fold.js";
import { Graph } from "./graph.js";
import { kindColour } from "../kinds.js";
import { buildTree, frameOf, hasAllSelf, nodeForKey, outermostMatches, ROOT, selfByKind, zoomKey } from "./tree.js";

/** @import { Flame } from "#api" */
/** @import { State } from "../state.js" */
/** @import { View } from "../view.js" */
/** @import { Tree } from "./tree.js" */

const GRAINS = /** @type {const} */ (["function", "line", "package"]);

const UNFOLDED = "shown";

/** @returns {View} */
export function createFlameView() {
  const search = searchBox("Search frames", (text) => amend({ search: text }));
  const matched = h("span", { class: "muted", role: "status" });
  const grain = h("div");
  const body = h("div", { class: "flame" });
  /** @type {ReturnType<typeof mount> | null} */
  let mounted = null;
  search.input.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && mounted?.zoomToNextMatch(search.input.value),
  );

  return {
    tools: h("div", { class: "tools" }, matched, search.input, grain),
    body,
    close: () => mounted?.graph.close(),
    async load({ state, reader }) {
      const by = oneOf(state.by, GRAINS);
      const flame = await reader.get("flame", { ...selectionQuery(state), by });
      const draw = () => {
        search.show(state.search);
        const choices = GRAINS.map((value) => ({ text: `By ${value}`, value, chosen: value === by }));
        fill(
          grain,
          segments("A frame is", choices, (value) => go({ by: value, zoom: null })),
        );
        if (flame.parents.length === 0) {
          const lines = action("Show the lines", inView(state, "lines"));
          fill(
            body,
            message(
              "These samples have no stacks",
              "Their lines are counted all the same. For stacks, check the resolver's `--stack-budget`.",
              [lines],
            ),
          );
          return;
        }
        if (mounted?.flame !== flame) {
          const hadFocus = document.activeElement === mounted?.graph.element;
          mounted?.graph.close();
          mounted = mount(body, flame, by === "line");
          if (hadFocus) mounted.graph.element.focus();
        }
        matched.textContent = mounted.show(state);
      };
      return { summary: flame.summary, notices: flame.notices, draw };
    },
  };
}

/** @param {HTMLElement} body @param {Flame} flame @param {boolean} byLine */
function mount(body, flame, byLine) {
  const whole = buildTree(flame);
  const folding = foldRuntime(flame);
  const folded = folding && buildTree(folding.flame);
  const foldedFrames = [...(folding?.foldedFrames ?? [])];
  let tree = whole;
  const measure = measureOf(flame);
  const rootLabel = `all · ${measure.spelled(flame.stacks_total)}`;
  const foldLabel = `▸ ${plural(foldedFrames.length, "frame")} of the runtime`;
  const labels = [...flame.frames.map((frame) => labelOf(frame, byLine)), foldLabel];
  const searchTexts = flame.frames.map((frame) => `${nameOf(frame)} ${locationOf(frame) ?? ""}`.toLowerCase());
  const selection = h("div", { class: "frame-bar", "aria-live": "polite" });

  /** @param {number} amount */
  const percent = (amount) => formatShare(shareOf(amount, flame.stacks_total));

  /** @param {number} node */
  function describe(node) {
    const frame = frameOf(tree, node);
    if (frame === null) return [h("span", { class: "function" }, rootLabel)];
    /** @param {string} name @param {number} amount */
    const count = (name, amount) =>
      h("span", { class: "count" }, `${name} `, h("b", {}, percent(amount)), ` (${measure.brief(amount)})`);
    if (frame === FOLD) {
      return [
        h("span", { class: "function" }, foldLabel),
        h("span", { class: "facts" }, "A click unfolds them", count("Total", tree.totals[node])),
      ];
    }
    return [
      functionTag(frame, true),
      locationOf(frame) !== null && locationLink(currentState(), frame),
      h(
        "span",
        { class: "facts" },
        kindTag(frame),
        frame.inlined && h("span", { class: "badge" }, "inlined"),
        count("Total", tree.totals[node]),
        count("Self", tree.selves[node]),
      ),
    ];
  }

  /** @param {number} node */
  function sourceOf(node) {
    const frame = frameOf(tree, node);
    return frame && sourceState(currentState(), frame);
  }

  /** @param {number} node */
  function select(node) {
    const source = sourceOf(node);
    const hint = h(
      "span",
      { class: "muted" },
      "Click a frame to zoom in. ",
      h("span", { class: "with-keys" }, "Ctrl-click or ⌘-click opens its source."),
    );
    const state = currentState();
    fill(
      selection,
      state.zoom !== null && action("Zoom out", { ...state, zoom: null }),
      node === ROOT ? hint : describe(node),
      node === ROOT &&
        folded !== null &&
        tree === whole &&
        action("Fold the runtime", { ...state, runtime: null, zoom: null }),
      source && action("Open source", source),
    );
  }

  /** @param {string} text */
  function find(text) {
    const wanted = text.toLowerCase();
    const byFrame = searchTexts.map((searchText) => searchText.includes(wanted));
    return { byFrame, isInFold: tree === folded && foldedFrames.some((frame) => byFrame[frame]) };
  }

  /** @param {Tree} target @param {number} node */
  const zoomIn = (target, node) =>
    go({ zoom: zoomKey(target, node), runtime: folded !== null && target === whole ? UNFOLDED : null });
  /** @param {number} node */
  const zoom = (node) => (frameOf(tree, node) === FOLD ? zoomIn(whole, ROOT) : zoomIn(tree, node));
  const graph = new Graph({ zoom, select, describe, openSource: (node) => go(sourceOf(node) ?? {}) });
  const kinds = selfByKind(whole);
  const hasEveryFrame = hasAllSelf(whole);
  const legend = h(
    "div",
    { class: "legend" },
    kinds.map(([kind, self]) =>
      h(
        "span",
        {},
        swatch(kindColour(kind)),
        `${kind} `,
        hasEveryFrame && h("span", { class: "muted", title: "Its share of self" }, percent(self)),
      ),
    ),
    h("span", {}, h("i", { class: "swatch inlined" }), "inlined into its caller"),
  );
  fill(body, legend, graph.element, selection);

  return {
    flame,
    graph,
    /** Returns what the search found. @param {State} state */
    show(state) {
      const isZoomFolded =
        folded !== null && nodeForKey(folded, state.zoom) === ROOT && nodeForKey(whole, state.zoom) !== ROOT;
      tree = folded === null || state.runtime === UNFOLDED || isZoomFolded ? whole : folded;
      const found = state.search ? find(state.search) : null;
      graph.show({
        tree,
        zoom: nodeForKey(tree, state.zoom),
        matches: found && { byFrame: [...found.byFrame, found.isInFold], nodes: outermostMatches(tree, found.byFrame) },
        label: (node) => (node === ROOT ? rootLabel : labels[tree.frameIndexes[node]]),
      });
      select(graph.selected); // Its links hold the state, which has changed.
      if (found === null) return "";
      const nodes = outermostMatches(whole, found.byFrame);
      if (nodes.length === 0) return "No frame matches";
      const share = percent(nodes.reduce((sum, node) => sum + whole.totals[node], 0));
      return `${share} matches${found.isInFold ? ", with folded frames" : ""}`;
    },
    /** From the widest to the narrowest. A match among the folded frames unfolds them. @param {string} text */
    zoomToNextMatch(text) {
      if (!text) return;
      const { byFrame, isInFold } = find(text);
      const target = isInFold ? whole : tree;
      const nodes = outermostMatches(target, byFrame).sort((a, b) => target.totals[b] - target.totals[a]);
      const next = isInFold ? 0 : nodes.indexOf(nodeForKey(tree, currentState().zoom)) + 1;
      if (nodes.length > 0) zoomIn(target, nodes[next % nodes.length]);
    },
  };
}
