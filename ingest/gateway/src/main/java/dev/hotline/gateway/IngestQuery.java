package dev.hotline.gateway;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.hotline.formats.Naming;
import dev.hotline.model.Limits;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.ProcessLabels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** What a request's parameters say of its profile. */
record IngestQuery(Naming naming, boolean keepsTime) {
    private static final List<String> NAMES = List.of("service", "version", "label", "keep_time");

    /** As OpenTelemetry calls one that has no name. */
    private static final String UNKNOWN_SERVICE = "unknown_service";

    /** For a route whose profiles name their own services. */
    static final Naming UNNAMED = new Naming(new ProcessLabels(UNKNOWN_SERVICE, "", Map.of()), false, false);

    /** The same for all requests whose parameters mean the same, in any order and spelling. */
    String meaning() {
        ProcessLabels given = naming.fallback();
        ArrayNode parts = JsonNodeFactory.instance
                .arrayNode()
                .add(naming.serviceIsChosen() ? given.service() : null)
                .add(naming.versionIsChosen() ? given.version() : null)
                .add(keepsTime);
        new TreeMap<>(given.labels()).forEach((name, value) -> parts.add(name).add(value));
        return parts.toString();
    }

    static IngestQuery read(Map<String, List<String>> parameters, boolean keepsTimeUnlessTold) {
        parameters.forEach((name, values) -> {
            if (!NAMES.contains(name)) throw new Refusal(name, "this route has only " + String.join(", ", NAMES) + ".");
            // Javalin leaves out a value that it cannot decode.
            if (values.isEmpty()) throw new Refusal(name, "it is not URL-encoded. Write a % as %25.");
            if (values.size() > 1 && !name.equals("label")) throw new Refusal(name, "give it only once.");
            if (!name.equals("label") && values.getFirst().length() > Limits.MAX_LABEL_CHARS)
                throw new Refusal(name, "it may have " + Limits.MAX_LABEL_CHARS + " characters.");
        });
        UnaryOperator<String> text =
                name -> parameters.getOrDefault(name, List.of("")).getFirst();
        String keepTime = text.apply("keep_time");
        if (!keepTime.matches("true|false|")) throw new Refusal("keep_time", "expected true or false.");
        Map<String, String> labels = new HashMap<>();
        for (String label : parameters.getOrDefault("label", List.of())) {
            int equals = label.indexOf('=');
            if (equals < 1) throw new Refusal("label", "expected NAME=VALUE.");
            if (labels.put(label.substring(0, equals), label.substring(equals + 1)) != null)
                throw new Refusal("label", "give one value for each name.");
        }
        String service = text.apply("service");
        try {
            ProcessLabels fallback =
                    new ProcessLabels(service.isEmpty() ? UNKNOWN_SERVICE : service, text.apply("version"), labels);
            Capture.labelsOfProcess(fallback, 0, "");
            return new IngestQuery(
                    new Naming(fallback, !service.isEmpty(), parameters.containsKey("version")),
                    keepTime.isEmpty() ? keepsTimeUnlessTold : Boolean.parseBoolean(keepTime));
        } catch (IllegalArgumentException e) {
            throw new Refusal("label", e.getMessage() + ".");
        }
    }
}
