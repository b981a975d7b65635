package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Site;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.Diff;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.source.SourceRoots;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A service's version that began within a time range, and the one that it followed. */
record NewVersion(String version, String baseVersion) {
    /**
     * What grew most from one to the other, beyond noise.
     *
     * @param line that line, or where lines cannot be paired, the hottest of the function that grew most
     */
    record Growth(Comparison diff, Diff.Change change, Site line) {}

    /** {@code versions} has the oldest first. Null if there is none, as where two have run side by side all along. */
    static @Nullable NewVersion among(List<Seen> versions, Selected selected, String service) {
        if (versions.size() < 2
                || !versions.getLast().first().isAfter(selected.from())
                || selected.hadTheDayBefore(service, versions.getLast().name())) return null;
        // A canary that has come and gone is no base.
        Seen base = versions.subList(0, versions.size() - 1).reversed().stream()
                .max(Comparator.comparing(Seen::last))
                .orElseThrow();
        return new NewVersion(versions.getLast().name(), base.name());
    }

    /** For a selection of one service. Null if nothing has grown beyond noise, or if the noise is unknown. */
    @Nullable
    Growth growthIn(Selection selection, Snapshot history, SourceRoots roots) {
        Comparison diff = new Comparison(
                history,
                roots,
                new Comparison.Request(
                        selection.withVersion(version), selection.withVersion(baseVersion), Count.CHARGED),
                Grouping.LINE);
        return diff.changes.stream()
                .filter(change -> change.margin() != null && change.grewPast(0))
                .findFirst()
                .map(change -> new Growth(diff, change, lineOf(change, diff)))
                .orElse(null);
    }

    private static Site lineOf(Diff.Change change, Comparison diff) {
        if (change.compared() != Diff.Compared.WHOLE_FUNCTION) return change.site();
        return diff.profile.rows(Grouping.LINE).stream()
                .map(Row::site)
                .filter(site -> site.position()
                        .function()
                        .equals(change.site().position().function()))
                .findFirst()
                .orElse(change.site());
    }

    ObjectNode toJson() {
        return Json.object().put("version", version).put("base_version", baseVersion);
    }

    static Route route(SourceRoots roots) {
        return parameters -> {
            Selection selection = parameters.selection();
            String service = selection.onlyService();
            if (service == null) throw new BadQueryException("service", "give exactly one.");
            return history -> {
                Selected selected = history.select(selection);
                NewVersion found = among(selected.versions(), selected, service);
                Growth growth = found == null ? null : found.growthIn(selection, history, roots);
                return Json.object()
                        .<ObjectNode>set("selection", Json.of(selected))
                        .<ObjectNode>set("new_version", found == null ? null : found.toJson())
                        .<ObjectNode>set("grown", growth == null ? null : growth.diff.jsonOf(growth.change))
                        .set("line", growth == null ? null : Json.of(growth.line));
            };
        };
    }
}
