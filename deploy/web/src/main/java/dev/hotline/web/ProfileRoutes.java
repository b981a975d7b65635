package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.store.history.Detail;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Flame;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.SplitRow;
import dev.hotline.store.profile.blend.Scale;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of one selection's counts and stacks. */
final class ProfileRoutes {
    static final int DEFAULT_ROWS = 200;
    static final int MAX_ROWS = 100_000;
    private static final int DEFAULT_NODES = 100_000;
    private static final int MAX_NODES = 500_000;
    static final List<Count> COUNTS = List.of(Count.CHARGED, Count.SELF, Count.TOTAL);

    private ProfileRoutes() {}

    static List<Grouping> andGroups(Grouping... others) {
        return Stream.concat(Stream.of(others), Stream.of(Grouping.values()).filter(Grouping::isOfGroups))
                .toList();
    }

    static Route.Query top(Parameters parameters) {
        Selection selection = parameters.selection();
        Grouping by =
                parameters.choice("by", andGroups(Grouping.LINE, Grouping.POSITION, Grouping.FUNCTION, Grouping.FILE));
        Count sort = parameters.choice("sort", COUNTS);
        RowSearch search = new RowSearch(parameters.text("search"));
        String id = rowId(parameters);
        int limit = parameters.limit(DEFAULT_ROWS, MAX_ROWS);
        Grouping named = by == Grouping.LINE ? Grouping.POSITION : by;
        return history -> {
            Selected selected = history.select(selection);
            EventProfile profile = by == Grouping.LINE ? selected.profile(Detail.LINES) : selected.profileForRows(by);
            List<SplitRow> rows = (by == Grouping.LINE
                            ? profile.lines().stream().map(SplitRow::of)
                            : SplitRow.allOf(profile, by).stream())
                    .filter(row -> search.finds(row)
                            && (id == null || id.equals(named.idOf(row.all().site()))))
                    .sorted(Comparator.comparing(SplitRow::all, Row.largestFirst(sort)))
                    .toList();
            return Json.about(selected, profile, sort)
                    .put("row_count", rows.size())
                    .set("rows", Json.array(rows.stream().limit(limit), row -> toJson(row, named, profile.scale())));
        };
    }

    static @Nullable String rowId(Parameters parameters) {
        return parameters.matching("row", "[0-9a-f]{16}", "the id of a row");
    }

    private static ObjectNode toJson(SplitRow row, Grouping named, Scale scale) {
        Row all = row.all();
        ObjectNode json = Json.with(Json.of(all.site()), all.counts(), scale)
                .put("id", named.idOf(all.site()))
                .put("deopt_reason", all.deoptReason());
        json.set("tiers", Json.tiers(row.tiers(), scale));
        return json.set("deoptimizations", Json.deoptimizations(row.deoptimizations()));
    }

    static Route.Query flame(Parameters parameters) {
        Selection selection = parameters.selection();
        Grouping by = parameters.choice("by", andGroups(Grouping.FUNCTION, Grouping.LINE));
        int limit = parameters.limit(DEFAULT_NODES, MAX_NODES);
        return history -> {
            Selected selected = history.select(selection);
            EventProfile profile = selected.profileForStacks(by);
            Flame flame = new Flame(profile, by, limit);
            noteMismatch(profile, history.notices());
            if (flame.leftOutCount() > 0) {
                history.notices()
                        .add(String.format(
                                Locale.ROOT,
                                "The graph has its %,d widest frames; %,d narrower ones are left out. Their callers keep their width.",
                                flame.parents().length,
                                flame.leftOutCount()));
            }
            return Json.about(selected, profile)
                    .<ObjectNode>set(
                            "frames",
                            Json.array(
                                    flame.frames().stream(),
                                    frame -> Json.of(frame.site()).put("inlined", frame.inlined())))
                    .putPOJO("parents", flame.parents())
                    .putPOJO("node_frames", flame.nodeFrames())
                    .putPOJO("self", Json.weights(flame.self(), profile.scale()))
                    .putPOJO("total", Json.weights(flame.total(), profile.scale()))
                    .putPOJO("stacks_total", profile.scale().weight(flame.wholeWidth()));
        };
    }

    static void noteMismatch(EventProfile profile, Set<String> notices) {
        String mismatch = profile.whyStacksDifferFromLines();
        if (mismatch != null) notices.add(mismatch);
    }
}
