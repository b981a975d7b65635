package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.sink.Counts;
import dev.hotline.protocol.sink.Reason;
import dev.hotline.protocol.sink.Site;
import dev.hotline.store.history.Seen;
import dev.hotline.store.history.Selected;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.EventType;
import dev.hotline.store.profile.Summary;
import java.util.function.Function;
import java.util.stream.Stream;

/** The parts that several answers have, as {@code openapi.yaml} names them. */
final class Json {
    private Json() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** The start of an answer about a profile. */
    static ObjectNode about(Selected selected, EventProfile profile) {
        return object().<ObjectNode>set("selection", of(selected)).set("summary", of(profile.summary()));
    }

    static ObjectNode of(Selected selected) {
        EventType event = selected.event();
        return object().put("service", selected.service())
                .put("from", selected.from().toString())
                .put("to", selected.to().toString())
                .set("event", event == null ? null : of(event));
    }

    static ObjectNode of(EventType event) {
        return object().put("name", event.name()).put("unit", event.unit()).put("by_weight", event.ranksByWeight());
    }

    static ObjectNode of(Seen seen) {
        return object().put("name", seen.name())
                .put("first", seen.first().toString())
                .put("last", seen.last().toString());
    }

    static ObjectNode of(Summary summary) {
        ObjectNode json = object().put("samples", summary.samples()).put("weight", summary.weight());
        ObjectNode unresolved = json.putObject("unresolved");
        for (Reason reason : Reason.values())
            unresolved.put(reason.label(), summary.unresolved().getOrDefault(reason, 0L));
        return json.putPOJO("without_symbols_by_module", summary.withoutSymbolsByModule())
                .put("without_line", summary.withoutLine())
                .put("inferred", summary.inferred())
                .put("uncertain", summary.uncertain())
                .put("unconfirmed", summary.unconfirmed())
                .put("broken", summary.broken())
                .put("shed", summary.shed())
                .put("down_sampled", summary.downSampled());
    }

    static ObjectNode of(Site site) {
        Position at = site.position();
        SourceFunction function = at.function();
        return object().put("file", at.file())
                .put("line", at.line())
                .put("column", at.column())
                .put("function", function.name())
                .put("function_file", function.file())
                .put("function_line", function.line())
                .put("function_column", function.column())
                .put("kind", site.kind().label())
                .put("tier", site.tier())
                .put("inferred", at.inferred())
                .put("uncertain", site.uncertain())
                .put("module", site.module())
                .put("build_id", site.buildId())
                .put("offset", site.offset() == null ? null : "0x" + Long.toHexString(site.offset()))
                .put("reason", site.reason() == null ? null : site.reason().label());
    }

    static ObjectNode with(ObjectNode json, Counts counts) {
        return json.put("self", counts.self())
                .put("charged", counts.charged())
                .put("total", counts.total())
                .put("self_weight", counts.selfWeight())
                .put("charged_weight", counts.chargedWeight())
                .put("total_weight", counts.totalWeight());
    }

    static <T> ArrayNode array(Stream<T> items, Function<T, ObjectNode> toJson) {
        return JsonNodeFactory.instance.arrayNode().addAll(items.map(toJson).toList());
    }
}
