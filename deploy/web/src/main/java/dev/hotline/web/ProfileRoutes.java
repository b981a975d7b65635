package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Site;
import dev.hotline.model.SiteField;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.profile.Calls;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Flame;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.SplitRow;
import dev.hotline.store.profile.blend.Scale;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The views of one selection's counts and stacks. */
final class ProfileRoutes {
    static final int DEFAULT_ROWS = 200;
    static final int MAX_ROWS = 100_000;
    private static final int DEFAULT_NODES = 100_000;
    private static final int MAX_NODES = 500_000;
    static final List<Count> COUNTS = List.of(Count.CHARGED, Count.SELF, Count.TOTAL);

    private ProfileRoutes() {}

    static Route.Query top(Parameters parameters) {
        Selection selection = parameters.selection();
        Grouping by =
                parameters.choice("by", List.of(Grouping.LINE, Grouping.POSITION, Grouping.FUNCTION, Grouping.FILE));
        Count sort = parameters.choice("sort", COUNTS);
        RowSearch search = new RowSearch(parameters.text("search"));
        String id = rowId(parameters);
        int limit = parameters.limit(DEFAULT_ROWS, MAX_ROWS);
        Grouping named = by == Grouping.LINE ? Grouping.POSITION : by;
        return history -> {
            Selected selected = history.select(selection);
            EventProfile profile = by == Grouping.LINE ? selected.profileForLines() : selected.profile();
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

    private static @Nullable String rowId(Parameters parameters) {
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
        Grouping by = parameters.choice("by", List.of(Grouping.FUNCTION, Grouping.LINE));
        int limit = parameters.limit(DEFAULT_NODES, MAX_NODES);
        return history -> {
            Selected selected = history.select(selection);
            EventProfile profile = selected.profile();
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

    static Route.Query calls(Parameters parameters) {
        Selection selection = parameters.selection();
        Grouping by = parameters.choice("by", List.of(Grouping.POSITION, Grouping.FUNCTION, Grouping.FILE));
        String id = rowId(parameters);
        Map<SiteField, String> fields = siteFields(parameters);
        boolean skipsRuntime = parameters.matching("skip", "runtime", "runtime") != null;
        int limit = parameters.limit(DEFAULT_ROWS, MAX_ROWS);
        parameters.refuseOthers();
        if (id == null && fields.isEmpty())
            throw new BadQueryException(
                    "function", "give a row, a function, a file or another field of the frames that are meant.");
        return history -> {
            Selected selected = history.select(selection);
            EventProfile profile = selected.profile();
            Calls calls = Calls.of(
                    profile, site -> (id == null || id.equals(by.idOf(site))) && hasAll(site, fields), skipsRuntime);
            noteMismatch(profile, history.notices());
            if (Math.max(calls.callers().size(), calls.callees().size()) > limit)
                history.notices().add("Only the largest " + limit + " callers and callees are listed.");
            BiFunction<List<Row>, Grouping, ArrayNode> neighbours = (rows, grouping) -> Json.array(
                    rows.stream().limit(limit),
                    row -> Json.withTotal(Json.of(row.site()), row.counts(), profile.scale())
                            .put("id", grouping.idOf(row.site())));
            return Json.withTotal(Json.about(selected, profile), calls.all(), profile.scale())
                    .<ObjectNode>set("callers", neighbours.apply(calls.callers(), Grouping.POSITION))
                    .set("callees", neighbours.apply(calls.callees(), Grouping.FUNCTION));
        };
    }

    private static void noteMismatch(EventProfile profile, Set<String> notices) {
        String mismatch = profile.whyStacksDifferFromLines();
        if (mismatch != null) notices.add(mismatch);
    }

    /** A site has one parameter for each of its fields. */
    private static Map<SiteField, String> siteFields(Parameters parameters) {
        Map<SiteField, String> fields = new EnumMap<>(SiteField.class);
        for (SiteField field : Json.SITE_FIELDS) {
            String name = field.label();
            String value = switch (field.type()) {
                case INT, LONG -> parameters.matching(name, "[0-9]*", "a whole number");
                case FLAG -> parameters.matching(name, "true|false", "true or false");
                case TEXT ->
                    field == SiteField.OFFSET
                            ? parameters.matching(name, "(0x[0-9a-f]+)?", "an offset such as 0x1f40")
                            : parameters.text(name);
            };
            if (value != null) fields.put(field, value);
        }
        return fields;
    }

    private static boolean hasAll(Site site, Map<SiteField, String> fields) {
        return fields.entrySet().stream()
                .allMatch(field -> Objects.toString(field.getKey().of(site), "").equals(field.getValue()));
    }
}
