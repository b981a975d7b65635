package dev.hotline.formats.imported;

import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.SiteTree;
import dev.hotline.producer.Event;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Limits the inlined calls in a posted profile's stacks. One byte of a body can name a frame that has hundreds, and a
 * resolver makes a node of each in a tree for every event and minute.
 */
public final class InlinedCalls {
    /** A node takes 24 bytes, and three times that while its tree grows. */
    private static final long MAX_COUNT = Runtime.getRuntime().maxMemory() / 256;

    private static final int HEAP_BYTES_PER_NODE = 72;

    private record Window(Event event, long number) {
        static Window of(ImportedProcess.Entry entry) {
            return new Window(entry.event(), TimeUnit.NANOSECONDS.toMillis(entry.unixNanos()) / Series.WINDOW_MILLIS);
        }
    }

    private final ImportedProfile profile;
    private final SiteTree tree = new SiteTree();
    private int mostNodes;
    private long count;

    private InlinedCalls(ImportedProfile profile) {
        this.profile = profile;
    }

    /** Throws {@link BadProfileException} if they are too many. */
    public static void check(ImportedProfile profile) {
        // Most profiles pass even if no two stacks share a caller, and so need no tree.
        if (profile.frames.mostInlinedCalls() * profile.frameCount() <= MAX_COUNT
                || countInEveryStack(profile) <= MAX_COUNT) return;
        InlinedCalls calls = new InlinedCalls(profile);
        for (ImportedProcess process : profile.processes()) {
            process.entries().stream()
                    .collect(Collectors.groupingBy(Window::of))
                    .values()
                    .forEach(calls::addTree);
        }
    }

    private static long countInEveryStack(ImportedProfile profile) {
        long count = 0;
        for (ImportedProcess process : profile.processes()) {
            for (ImportedProcess.Entry entry : process.entries()) {
                for (long address : entry.addresses()) count += profile.frames.inlinedCountAt(address);
            }
        }
        return count;
    }

    private void addTree(List<ImportedProcess.Entry> entries) {
        tree.clear();
        for (ImportedProcess.Entry entry : entries) {
            long[] addresses = entry.addresses();
            for (int at = addresses.length - 1, node = MergedStacks.NO_PARENT; at >= 0; at--) {
                int nextNode = tree.nodeCount();
                node = tree.child(node, Long.hashCode(addresses[at]));
                if (node == nextNode) count += profile.frames.inlinedCountAt(addresses[at]);
            }
            if (count > MAX_COUNT)
                throw ImportedProfile.tooMany(
                        MAX_COUNT, "inlined calls in its stacks, which is the limit with this server's heap");
            if (tree.nodeCount() > mostNodes) {
                profile.countHeap((long) HEAP_BYTES_PER_NODE * (tree.nodeCount() - mostNodes));
                mostNodes = tree.nodeCount();
            }
        }
    }
}
