package dev.hotline.bench;

import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A prefix tree with an object and a {@link HashMap} for each node. */
final class PlainTree {
    private record Step(Site site, boolean inlined) {}

    private static final class Node {
        final int number;
        final int parent;
        final Step step;
        final Map<Step, Node> children = new HashMap<>();
        long samples;
        long weight;

        Node(int number, int parent, Step step) {
            this.number = number;
            this.parent = parent;
            this.step = step;
        }
    }

    private final List<Node> nodes = new ArrayList<>();
    private final Node root = new Node(MergedStacks.NO_PARENT, MergedStacks.NO_PARENT, new Step(Site.NOWHERE, false));
    private Node leaf = root;
    private long leftInRun;
    private boolean downSampled;

    /** A run's first stack stands for all of it. */
    void add(List<List<Site>> chains, long weight, long runLength) {
        if (leftInRun == 0) {
            leftInRun = runLength;
            downSampled |= runLength > 1;
            leaf = root;
            for (List<Site> chain : chains.reversed()) {
                for (int depth = chain.size() - 1; depth >= 0; depth--)
                    leaf = child(leaf, new Step(chain.get(depth), depth < chain.size() - 1));
            }
        }
        leftInRun--;
        leaf.samples++;
        leaf.weight += weight;
    }

    private Node child(Node parent, Step step) {
        return parent.children.computeIfAbsent(step, _ -> {
            nodes.add(new Node(nodes.size(), parent.number, step));
            return nodes.getLast();
        });
    }

    /** As the writer takes it. */
    MergedStacks numbered() {
        Map<Step, Integer> frames = new LinkedHashMap<>();
        SiteTree tree = new SiteTree();
        for (Node node : nodes)
            tree.add(
                    tree.child(node.parent, frames.computeIfAbsent(node.step, _ -> frames.size())),
                    node.samples,
                    node.weight);
        return new Numbered(tree, List.copyOf(frames.keySet()), downSampled);
    }

    private record Numbered(SiteTree tree, List<Step> frames, boolean downSampled) implements MergedStacks {
        @Override
        public int frameCount() {
            return frames.size();
        }

        @Override
        public Site siteOf(int frame) {
            return frames.get(frame).site;
        }

        @Override
        public boolean isInlined(int frame) {
            return frames.get(frame).inlined;
        }
    }
}
