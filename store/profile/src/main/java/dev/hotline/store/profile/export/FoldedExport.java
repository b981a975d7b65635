package dev.hotline.store.profile.export;

import dev.hotline.model.Amount;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.code.Position;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Flame;
import dev.hotline.store.profile.Grouping;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One line for each stack, as flame graph tools read it. Its number is the weight, or the samples if they all weigh the same. */
public final class FoldedExport {
    private FoldedExport() {}

    /** By line, each frame has its place, as in {@code parse (app.js:12:5)}. */
    public static void write(EventProfile event, Grouping by, Writer out) throws IOException {
        boolean withLines = by == Grouping.LINE;
        Flame flame = new Flame(event, by, Integer.MAX_VALUE);
        // The graph keeps tiers apart, and here they read alike.
        Map<String, Integer> nameIds = new LinkedHashMap<>();
        int[] frameNames = flame.frames().stream()
                .mapToInt(frame -> nameIds.computeIfAbsent(nameOf(frame.site(), withLines), _ -> nameIds.size()))
                .toArray();
        SiteTree tree = new SiteTree();
        int[] nodes = new int[flame.parents().length];
        for (int node = 0; node < nodes.length; node++) {
            int parent = flame.parents()[node];
            nodes[node] = tree.child(
                    parent == MergedStacks.NO_PARENT ? parent : nodes[parent], frameNames[flame.nodeFrames()[node]]);
            tree.add(nodes[node], 0, flame.self()[node]);
        }
        Amount all = event.summary().all();
        long period = event.type().isOfProcessor()
                        && event.type().counted()
                        && event.hasOnePeriod()
                        && all.samples() > 0
                        && all.weight() % all.samples() == 0
                ? all.weight() / all.samples()
                : 1;
        List<String> names = List.copyOf(nameIds.keySet());
        for (int leaf = 0; leaf < tree.nodeCount(); leaf++) {
            if (tree.weight(leaf) == 0) continue;
            List<String> stack = new ArrayList<>();
            for (int node = leaf; node != MergedStacks.NO_PARENT; node = tree.parent(node))
                stack.add(names.get(tree.frame(node)));
            out.write(
                    String.join(";", stack.reversed()) + " " + event.scale().weight(tree.weight(leaf) / period) + "\n");
        }
    }

    /** The format has no escapes. */
    private static String nameOf(Site site, boolean withLines) {
        Position at = site.position();
        String place = withLines && at.file() != null && at.line() != null
                ? " (" + at.file() + ":" + at.line() + (at.column() == null ? "" : ":" + at.column()) + ")"
                : "";
        return (FrameNames.of(site) + place).replace(';', ':').replaceAll("\\p{Cc}", " ");
    }
}
