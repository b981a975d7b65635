package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.model.SiteField;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.profile.Advice;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.RuntimeFrames;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.blend.Heading;
import dev.hotline.store.profile.blend.Scale;
import dev.hotline.store.profile.export.SummaryFields;
import dev.hotline.store.profile.source.SourceFile;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The parts that several answers have, as {@code openapi.yaml} names them. */
final class Json {
    /** The API sums the bytecodes and the expressions that start at a column, and folds hidden frames, and a mapping only serves to find late symbols. */
    static final Set<SiteField> SITE_FIELDS = EnumSet.complementOf(EnumSet.of(
            SiteField.END_LINE,
            SiteField.END_COLUMN,
            SiteField.BYTECODE_INDEX,
            SiteField.HIDDEN,
            SiteField.MAPPING_OFFSET,
            SiteField.MAPPING_SIZE));

    private Json() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** The start of an answer about a profile, whose rows go by that count. */
    static ObjectNode about(Selected selected, EventProfile profile, Count ranking) {
        return object().<ObjectNode>set("selection", of(selected)).set("summary", summaryOf(profile, ranking));
    }

    static ObjectNode about(Selected selected, EventProfile profile) {
        return about(selected, profile, Count.CHARGED);
    }

    static ObjectNode of(Selected selected) {
        Heading heading = selected.heading();
        return object().put("service", selected.service())
                .putPOJO("services", selected.versionsByService().keySet())
                .put("from", selected.from().toString())
                .put("to", selected.to().toString())
                .set(
                        "event",
                        heading == null
                                ? null
                                : of(heading.type())
                                        .putPOJO("events", heading.events())
                                        .putPOJO("left_out", heading.leftOut()));
    }

    static ObjectNode of(EventType event) {
        return object().put("name", event.name())
                .put("unit", event.unit())
                .put("measure", event.measure().label())
                .put("counted", event.counted())
                .put("by_weight", true);
    }

    static ObjectNode of(Seen seen) {
        return object().put("name", seen.name())
                .put("first", seen.first().toString())
                .put("last", seen.last().toString());
    }

    static ObjectNode summaryOf(EventProfile profile, Count ranking) {
        Summary summary = profile.summary(ranking);
        Advice advice = new Advice(profile.heading(), summary);
        ObjectNode json = object();
        SummaryFields.of(summary, profile.scale()).forEach(json::putPOJO);
        json.putObject("advice").put("without_line", advice.forMissingLines()).put("broken", advice.forBrokenStacks());
        return json;
    }

    static ObjectNode of(Site site) {
        ObjectNode json = object();
        for (SiteField field : SITE_FIELDS) json.putPOJO(field.label(), field.of(site));
        Group group = site.group();
        json.set(
                "group",
                group == null
                        ? null
                        : object().put("name", group.name())
                                .put("type", group.type().label()));
        return json.put("runtime", RuntimeFrames.includes(site));
    }

    static ObjectNode with(ObjectNode json, Counts counts, Scale scale) {
        return json.putPOJO("self", scale.samples(counts.self()))
                .putPOJO("charged", scale.samples(counts.charged()))
                .putPOJO("total", scale.samples(counts.total()))
                .putPOJO("self_weight", scale.weight(counts.selfWeight()))
                .putPOJO("charged_weight", scale.weight(counts.chargedWeight()))
                .putPOJO("total_weight", scale.weight(counts.totalWeight()));
    }

    static ArrayNode tiers(List<Row> parts, Scale scale) {
        return array(
                parts.stream(),
                part -> with(
                        object().put("kind", part.site().kind().label())
                                .put("tier", part.site().tier()),
                        part.counts(),
                        scale));
    }

    /** Sums the rows by their reason, since each tier has its own. */
    static ArrayNode deoptimizations(List<Row> rows) {
        Map<Optional<String>, Long> counts = new LinkedHashMap<>();
        rows.forEach(row -> counts.merge(
                Optional.ofNullable(row.deoptReason()), row.counts().self(), Long::sum));
        return array(
                counts.entrySet().stream(),
                each -> object().put("reason", each.getKey().orElse(null)).put("count", each.getValue()));
    }

    /** A file's name with its text, or with why there is none. */
    static ObjectNode withText(ObjectNode json, String file, SourceFile source) {
        json.put("file", file);
        return switch (source) {
            case SourceFile.Found found ->
                json.putPOJO("text", found.lines())
                        .put("origin", found.origin())
                        .put("doubt", found.doubt())
                        .putNull("missing");
            case SourceFile.Missing missing ->
                json.putNull("text").putNull("origin").putNull("doubt").put("missing", missing.reason());
        };
    }

    /** The samples of a total, and their weight. */
    static ObjectNode withTotal(ObjectNode json, Counts counts, Scale scale) {
        return json.putPOJO("samples", scale.samples(counts.total()))
                .putPOJO("weight", scale.weight(counts.totalWeight()));
    }

    static Object weights(long[] held, Scale scale) {
        return scale.equals(Scale.WHOLE)
                ? held
                : Arrays.stream(held).mapToObj(scale::weight).toList();
    }

    static <T> ArrayNode array(Stream<T> items, Function<T, ObjectNode> toJson) {
        return JsonNodeFactory.instance.arrayNode().addAll(items.map(toJson).toList());
    }
}
