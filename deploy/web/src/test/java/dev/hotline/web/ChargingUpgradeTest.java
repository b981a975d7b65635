package dev.hotline.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.model.SiteStacks;
import dev.hotline.model.SiteTree;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.store.history.HeldCounts;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.Diff;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.source.SourceRoots;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The last release charged the kernel's time to the kernel, and this one charges it to the native line that asked for it. */
class ChargingUpgradeTest {
    private static final Site OWN = siteOf("main", Kind.NATIVE);
    private static final Site KERNEL = siteOf("vfs_write", Kind.KERNEL);

    private final HeldCounts counts = new HeldCounts();

    private static Site siteOf(String function, Kind kind) {
        return Site.resolved(Position.somewhereIn(SourceFunction.named(function)), kind, null, false);
    }

    /** Of 1,000 samples, that many are in the kernel. */
    private Selection add(int minute, long inKernel, boolean isOfLastRelease) {
        return add(minute, inKernel, isOfLastRelease, /* isCut= */ false);
    }

    private Selection add(int minute, long inKernel, boolean isOfLastRelease, boolean isCut) {
        Series series = new Series(60_000L * minute, "s", "", Map.of(), EventType.implied("cycles", "count"));
        long kept = isOfLastRelease ? inKernel : 0;
        counts.line(new LineRow(series, KERNEL, new Counts(inKernel, kept, inKernel, inKernel, kept, inKernel)));
        counts.line(new LineRow(
                series, OWN, new Counts(1000 - inKernel, 1000 - kept, 1000, 1000 - inKernel, 1000 - kept, 1000)));
        SiteTree tree = new SiteTree();
        int own = tree.child(MergedStacks.NO_PARENT, 0);
        tree.add(own, 1000 - inKernel, 1000 - inKernel);
        tree.add(tree.child(isCut ? MergedStacks.NO_PARENT : own, 2), inKernel, inKernel);
        counts.stacks(series, new SiteStacks(tree, List.of(OWN, KERNEL), Amount.ZERO));
        Instant start = Instant.ofEpochMilli(series.windowStartMillis());
        return Selection.of("s", start, start.plusSeconds(60));
    }

    private Comparison compare(Snapshot history, Selection base, Selection selection) throws IOException {
        return new Comparison(
                history,
                new SourceRoots(List.of()),
                new Comparison.Request(selection, base, Count.CHARGED),
                Grouping.FUNCTION);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void diffAcrossTheChangeSaysSoAndFindsNoRegression(boolean wasCut) throws IOException {
        Selection before = add(1, 400, true, wasCut);
        Selection after = add(2, 400, false);

        try (Snapshot history = counts.open(null)) {
            assertThat(compare(history, before, after).changes).hasSize(2).allMatch(Diff.Change::isNoise);
            assertThat(history.notices()).singleElement().asString().contains("Self is compared", "earlier release");
        }
    }

    @Test
    void sideThatIsHalfOfEachReleaseIsToldOfToo() throws IOException {
        Selection old = add(1, 400, true);
        Selection mixed = old.between(old.from(), add(2, 400, false).to());
        Selection after = add(3, 400, false);

        try (Snapshot history = counts.open(null)) {
            assertThat(compare(history, mixed, after).count).isEqualTo(Count.SELF);
        }
    }

    @Test
    void sidesOfOneReleaseAreComparedByCharged() throws IOException {
        for (boolean isOfLastRelease : List.of(false, true)) {
            Selection before = add(isOfLastRelease ? 1 : 3, 100, isOfLastRelease);
            Selection after = add(isOfLastRelease ? 2 : 4, 700, isOfLastRelease);

            try (Snapshot history = counts.open(null)) {
                assertThat(compare(history, before, after).count).isEqualTo(Count.CHARGED);
                assertThat(history.notices()).isEmpty();
            }
        }
    }
}
