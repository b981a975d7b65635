package dev.hotline.store.profile;

import dev.hotline.model.Counts;
import dev.hotline.model.Group;
import dev.hotline.model.MergedStacks;
import dev.hotline.model.Site;
import dev.hotline.store.profile.blend.Factor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows added up by site, and trees merged into one. */
public final class Sums {
    record Key(Site site, @Nullable String deoptReason) {}

    final Map<Key, Counts> lines = new HashMap<>();
    final StackProfile stacks = new StackProfile();

    public void add(Site site, @Nullable String deoptReason, Counts counts) {
        lines.merge(new Key(site, deoptReason), counts, Counts::plus);
    }

    public void add(MergedStacks tree) {
        stacks.add(tree);
    }

    /** The same counts, with sites that name that service. */
    Sums in(Group service) {
        Sums named = new Sums();
        lines.forEach((key, counts) -> named.add(key.site.in(service), key.deoptReason, counts));
        named.stacks.add(
                stacks.replace(frame -> List.of(new Stack.Frame(frame.site().in(service), frame.inlined()))),
                Factor.ONE);
        return named;
    }

    void add(Sums other, Factor factor) {
        other.lines.forEach((key, counts) -> lines.merge(key, factor.times(counts), Counts::plus));
        stacks.add(other.stacks, factor);
    }
}
