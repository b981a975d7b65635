package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.store.profile.Diff;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.source.SourceRoots;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How each share and each cost changed from a base to the selection. */
record DiffRoute(SourceRoots roots) implements Route {
    @Override
    public Query read(Parameters parameters) {
        Comparison.Request request = Comparison.Request.read(parameters);
        Grouping by = parameters.choice("by", ProfileRoutes.andGroups(Grouping.LINE, Grouping.FUNCTION));
        int limit = parameters.limit(ProfileRoutes.DEFAULT_ROWS, ProfileRoutes.MAX_ROWS);
        return history -> {
            Comparison diff = new Comparison(history, roots, request, by);
            addDoubts(diff, history.notices());
            ObjectNode json = Json.about(diff.now, diff.profile, diff.count)
                    .put("row_count", diff.changes.size())
                    .put(
                            "not_compared",
                            diff.now.hasSameSamplesAs(diff.base)
                                    ? "The base has the very same samples as the selection. Choose another time, version, label or service for one of them."
                                    : null)
                    .put("base_sampled_seconds", secondsOf(diff.baseTime))
                    .put("sampled_seconds", secondsOf(diff.time))
                    .putPOJO("weight", diff.changes.isEmpty() ? null : Comparison.jsonOf(diff.costs.weight()))
                    .putPOJO("cores", diff.changes.isEmpty() ? null : Comparison.jsonOf(diff.costs.cores()));
            json.set("base_selection", Json.of(diff.base));
            json.set("base_summary", Json.summaryOf(diff.baseProfile, diff.count));
            return json.set("rows", Json.array(diff.changes.stream().limit(limit), diff::jsonOf));
        };
    }

    private static void addDoubts(Comparison diff, Set<String> notices) {
        if (diff.changes.isEmpty()) return;
        if (diff.now.overlaps(diff.base))
            notices.add("Some samples are on both sides, so the changes look smaller than they are. Narrow one side.");
        // Nearly every program calls a library that no root has. That deserves a notice only where it grew.
        if (diff.changes.stream()
                .anyMatch(change ->
                        change.compared() == Diff.Compared.WHOLE_FUNCTION && change.change() > 0 && !change.isNoise()))
            notices.add(
                    "Some functions are compared whole, since their lines cannot be paired for sure. Lines are paired by the text, where each side has one version and a `--source-root` has its commit.");
        String whyUnknown = Diff.whyNoiseIsUnknown(diff.baseProfile, diff.profile);
        if (whyUnknown != null) notices.add(whyUnknown);
    }

    private static @Nullable Double secondsOf(@Nullable Duration time) {
        return time == null ? null : (Double) (time.toMillis() / 1000.0);
    }
}
