package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Counts;
import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.model.SiteField;
import dev.hotline.store.history.Detail;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.history.db.QueryLimitException;
import dev.hotline.store.profile.Calls;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.blend.Scale;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which services and lines call some frames, and whom those call. */
record CallsRoute(
        Selection selection,
        Grouping by,
        @Nullable String id,
        Map<SiteField, String> fields,
        boolean skipsRuntime,
        int limit)
        implements Route.Query {
    static CallsRoute read(Parameters parameters) {
        CallsRoute route = new CallsRoute(
                parameters.selection(),
                parameters.choice("by", ProfileRoutes.andGroups(Grouping.POSITION, Grouping.FUNCTION, Grouping.FILE)),
                ProfileRoutes.rowId(parameters),
                siteFields(parameters),
                parameters.matching("skip", "runtime", "runtime") != null,
                parameters.limit(ProfileRoutes.DEFAULT_ROWS, ProfileRoutes.MAX_ROWS));
        parameters.refuseOthers();
        if (route.id == null && route.fields.isEmpty())
            throw new BadQueryException(
                    "function", "give a row, a function, a file or another field of the frames that are meant.");
        return route;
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

    @Override
    public ObjectNode answer(Snapshot history) {
        Selected selected = history.select(selection);
        Map<Site, Boolean> meantKeys = new HashMap<>();
        Predicate<Site> isMeant = site -> (id == null
                        || meantKeys.computeIfAbsent(by.keyOf(site), key -> id.equals(by.idOf(key))))
                && fields.entrySet().stream()
                        .allMatch(field ->
                                Objects.toString(field.getKey().of(site), "").equals(field.getValue()));
        EventProfile profile;
        try {
            profile = selected.profileOfServices(Detail.STACKS);
        } catch (QueryLimitException e) {
            if (!by.isOfGroups() || !fields.isEmpty()) throw e;
            history.notices()
                    .add("These services have too many stacks to list its callers and callees. Choose one of them.");
            return servicesAlone(selected, isMeant);
        }
        Calls calls = by.isOfGroups()
                ? Calls.intoAndOutOf(profile, isMeant, skipsRuntime)
                : Calls.of(profile, isMeant, skipsRuntime);
        ProfileRoutes.noteMismatch(profile, history.notices());
        if (Math.max(calls.callers().size(), calls.callees().size()) > limit)
            history.notices().add("Only the largest " + limit + " callers and callees are listed.");
        return toJson(selected, profile, calls);
    }

    /** From the outlines, which any fleet has few of. */
    private ObjectNode servicesAlone(Selected selected, Predicate<Site> isMeant) {
        List<Row> services = new ArrayList<>();
        selected.outlinesByService(by)
                .forEach((name, own) -> own.rows(by).stream()
                        .filter(row -> isMeant.test(row.site()))
                        .forEach(row ->
                                services.add(new Row(new Group(name, Group.Type.SERVICE).key(), null, row.counts()))));
        services.sort(Row.largestFirst(Count.TOTAL));
        Counts all = services.stream().map(Row::counts).reduce(Counts.ZERO, Counts::plus);
        return toJson(selected, selected.profileForRows(by), new Calls(all, services, List.of(), List.of()));
    }

    private ObjectNode toJson(Selected selected, EventProfile profile, Calls calls) {
        return Json.withTotal(Json.about(selected, profile), calls.all(), profile.scale())
                .<ObjectNode>set("services", neighbours(calls.services(), Grouping.SERVICE, profile.scale()))
                .<ObjectNode>set("callers", neighbours(calls.callers(), Grouping.POSITION, profile.scale()))
                .set("callees", neighbours(calls.callees(), Grouping.FUNCTION, profile.scale()));
    }

    private ArrayNode neighbours(List<Row> rows, Grouping grouping, Scale scale) {
        return Json.array(
                rows.stream().limit(limit),
                row -> Json.withTotal(Json.of(row.site()), row.counts(), scale).put("id", grouping.idOf(row.site())));
    }
}
