package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Usage;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Timeline;
import dev.hotline.store.history.db.Seen;
import dev.hotline.store.history.db.Split;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.blend.Heading;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When, and by whom, a selection's weight was spent. None of these reads lines or stacks, so they are quick for any fleet. */
final class FleetRoutes {
    /** A chart has no more colours that can be told apart. */
    private static final int MAX_PARTS = 8;

    /** A producer holds a batch for 10 s, and a resolver its counts for as long again by default. */
    private static final Duration SETTLING_TIME = Duration.ofSeconds(30);

    private static final int DEFAULT_VALUES = 50;

    private FleetRoutes() {}

    static Route.Query timeline(Parameters parameters) {
        Selection selection = parameters.selection();
        Split by = parameters.choice("by", List.of(Split.values()));
        return history -> {
            Selected selected = history.select(selection);
            return Json.object()
                    .<ObjectNode>set("selection", Json.of(selected))
                    .<ObjectNode>set("steps", stepsOf(selected.timeline(), selected))
                    .set(
                            "parts",
                            Json.array(
                                    by == Split.NONE ? Stream.of() : largest(selected.timelineBy(by)),
                                    FleetRoutes::partOf));
        };
    }

    private static ArrayNode stepsOf(List<Timeline.Step> steps, Selected selected) {
        return Json.array(
                steps.stream(),
                step -> Json.object()
                        .put("start", step.start().toString())
                        .put("seconds", step.length().toSeconds())
                        .putPOJO("samples", step.samples())
                        .putPOJO("weight", step.weight())
                        .put("cores", coresOf(step, selected)));
    }

    private static @Nullable Double coresOf(Timeline.Step step, Selected selected) {
        Heading heading = selected.heading();
        return step.weight() == null || heading == null || heading.type().measure() != Measure.CPU_TIME
                ? null
                : (Double) (step.weight().doubleValue() / (double) step.length().toNanos());
    }

    private static Stream<Map.Entry<String, List<Timeline.Step>>> largest(Map<String, List<Timeline.Step>> parts) {
        Map<String, Double> sums = new HashMap<>();
        parts.forEach((name, steps) -> sums.put(
                name,
                steps.stream()
                        .map(Timeline.Step::weight)
                        .filter(Objects::nonNull)
                        .mapToDouble(Number::doubleValue)
                        .sum()));
        return parts.entrySet().stream()
                .sorted(Comparator.comparingDouble(part -> -sums.getOrDefault(part.getKey(), 0.0)))
                .limit(MAX_PARTS);
    }

    private static ObjectNode partOf(Map.Entry<String, List<Timeline.Step>> part) {
        return Json.object()
                .put("name", part.getKey())
                .putPOJO(
                        "weights",
                        part.getValue().stream().map(Timeline.Step::weight).toList());
    }

    static Route.Query overview(Parameters parameters) {
        Selection selection = parameters.selection();
        return history -> {
            Selected selected = history.select(selection);
            Map<String, EventProfile> outlines = selected.outlinesByService(Grouping.POSITION);
            Map<String, List<Seen>> versions = selected.versionsByService();
            List<Timeline.Step> steps = selected.timeline();
            Instant settled = parameters.now().minus(SETTLING_TIME);
            int latest = (int) steps.stream()
                            .filter(step -> !step.start().plus(step.length()).isAfter(settled))
                            .count()
                    - 1;
            List<ObjectNode> services = new ArrayList<>();
            for (Map.Entry<String, List<Timeline.Step>> trend :
                    selected.timelineBy(Split.SERVICE).entrySet()) {
                EventProfile own = outlines.get(trend.getKey());
                if (own == null) continue;
                NewVersion change =
                        NewVersion.among(versions.getOrDefault(trend.getKey(), List.of()), selected, trend.getKey());
                services.add(withCounts(partOf(trend), own)
                        .put(
                                "cores",
                                latest < 0 ? null : coresOf(trend.getValue().get(latest), selected))
                        .putPOJO("new_version", change == null ? null : change.toJson()));
            }
            services.sort(
                    Comparator.comparingDouble(service -> -service.get("weight").asDouble()));
            return Json.about(selected, selected.profileForRows(Grouping.SERVICE))
                    .put("latest_step", latest < 0 ? null : (Integer) latest)
                    .<ObjectNode>set("steps", stepsOf(steps, selected))
                    .set("services", Json.array(services.stream(), json -> json));
        };
    }

    private static ObjectNode withCounts(ObjectNode service, EventProfile own) {
        Summary summary = own.summary();
        ObjectNode hottest = own.rows(Grouping.POSITION).stream()
                .findFirst()
                .map(row -> Json.of(row.site())
                        .put("share", summary.shareOf(row.counts().chargedWeight())))
                .orElse(null);
        return service.putPOJO("samples", own.scale().samples(summary.all().samples()))
                .put(
                        "weight",
                        new BigDecimal(
                                own.scale().weight(summary.all().weight()).toString()))
                .put("share_with_line", summary.shareWithLine())
                .set("hottest", hottest);
    }

    static Route.Query usage(Parameters parameters) {
        Selection selection = parameters.selection();
        int limit = parameters.limit(DEFAULT_VALUES, ProfileRoutes.MAX_ROWS);
        return history -> {
            Selected selected = history.select(selection);
            EventProfile whole = selected.profileForRows(Grouping.SERVICE);
            Map<String, List<Usage>> byLabel = selected.usage().stream().collect(Collectors.groupingBy(Usage::label));
            return Json.about(selected, whole).set("labels", Json.array(Usage.LABELS.stream(), label -> {
                List<Usage> values = byLabel.getOrDefault(label, List.of());
                return Json.object()
                        .put("name", label)
                        .put("value_count", values.size())
                        .set(
                                "values",
                                Json.array(
                                        values.stream().limit(limit),
                                        each -> Json.object()
                                                .put("value", each.value())
                                                .putPOJO(
                                                        "samples",
                                                        whole.scale()
                                                                .samples(each.amount()
                                                                        .samples()))
                                                .putPOJO(
                                                        "weight",
                                                        whole.scale()
                                                                .weight(each.amount()
                                                                        .weight()))));
            }));
        };
    }
}
