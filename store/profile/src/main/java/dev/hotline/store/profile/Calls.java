package dev.hotline.store.profile;

import dev.hotline.model.Counts;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.code.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Who calls some frames, and whom they call. Only the totals are set.
 *
 * @param all the samples with such a frame in their stack
 * @param services those samples by service, the largest first; none unless the sites name theirs
 * @param callers positions, the largest first
 * @param callees functions, the largest first
 */
public record Calls(Counts all, List<Row> services, List<Row> callers, List<Row> callees) {
    /** With {@code skipsRuntime}, the neighbours are the nearest frames of the program's own in each stack. */
    public static Calls of(EventProfile event, Predicate<Site> isMeant, boolean skipsRuntime) {
        return of(event, isMeant, skipsRuntime, /* hasInnerCalls= */ true);
    }

    /** The same for a module or a package, whose calls within itself are of no interest. */
    public static Calls intoAndOutOf(EventProfile event, Predicate<Site> isMeant, boolean skipsRuntime) {
        return of(event, isMeant, skipsRuntime, /* hasInnerCalls= */ false);
    }

    private static Calls of(EventProfile event, Predicate<Site> isMeant, boolean skipsRuntime, boolean hasInnerCalls) {
        StackProfile stacks = event.stacksShowing(isMeant);
        SiteTree tree = stacks.tree();
        BitSet meant = stacks.framesWhere(isMeant);
        BitSet skipped = stacks.framesWhere(site -> skipsRuntime && RuntimeFrames.includes(site));
        BitSet inner = hasInnerCalls ? new BitSet() : meant;
        skipped.andNot(inner);
        StackTotals lines = new StackTotals(stacks, Grouping.POSITION::keyOf);
        StackTotals functions = new StackTotals(stacks, Grouping.FUNCTION::keyOf);
        int[] callerKeys = new int[tree.nodeCount()];
        Arrays.fill(callerKeys, StackTotals.NO_KEY);
        BitSet calledByMeant = new BitSet();
        // A parent comes before its children, so a skipped one can hand down what it has found.
        for (int node = 0; node < callerKeys.length; node++) {
            int parent = tree.parent(node);
            if (parent == MergedStacks.NO_PARENT) continue;
            int caller = tree.frame(parent);
            callerKeys[node] = skipped.get(caller)
                    ? callerKeys[parent]
                    : inner.get(caller) ? StackTotals.NO_KEY : lines.keyOfFrame(caller);
            calledByMeant.set(node, meant.get(caller) || (skipped.get(caller) && calledByMeant.get(parent)));
        }
        Map<Site, Counts> callers =
                lines.sum(node -> meant.get(tree.frame(node)) ? callerKeys[node] : StackTotals.NO_KEY);
        Map<Site, Counts> callees = functions.sum(
                node -> calledByMeant.get(node) && !skipped.get(tree.frame(node)) && !inner.get(tree.frame(node))
                        ? functions.keyOfFrame(tree.frame(node))
                        : StackTotals.NO_KEY);
        List<Row> services = new ArrayList<>();
        stacks.totals(site -> site.group() != null && isMeant.test(site)
                        ? site.group().key()
                        : null)
                .forEach((service, counts) -> services.add(new Row(service, null, counts)));
        services.sort(Row.largestFirst(Count.TOTAL));
        return new Calls(
                stacks.totals(site -> isMeant.test(site) ? Site.NOWHERE : null).getOrDefault(Site.NOWHERE, Counts.ZERO),
                services,
                largestFirst(callers, stacks, Grouping.POSITION),
                largestFirst(callees, stacks, Grouping.FUNCTION));
    }

    private static List<Row> largestFirst(Map<Site, Counts> totals, StackProfile stacks, Grouping grouping) {
        // A key has no kind, which is known only where all its frames agree.
        Map<Site, Kind> kinds = new HashMap<>();
        for (Stack.Frame frame : stacks.frames()) {
            kinds.merge(
                    grouping.keyOf(frame.site()),
                    frame.site().kind(),
                    (one, other) -> one == other ? one : Kind.UNKNOWN);
        }
        List<Row> rows = new ArrayList<>();
        totals.forEach((key, counts) ->
                rows.add(new Row(key.withCode(kinds.getOrDefault(key, key.kind()), key.tier()), null, counts)));
        rows.sort(Row.largestFirst(Count.TOTAL));
        return rows;
    }
}
