package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.InstructionProfile;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.FileLine;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.blend.Scale;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers all that is known of each line of a file. */
final class SourceLines {
    private static final int NO_LINE = Integer.MAX_VALUE;

    private final List<String> text;
    private final Scale scale;
    private final SortedMap<Integer, ObjectNode> lines = new TreeMap<>();
    private boolean lieOutsideText;

    SourceLines(List<String> text, Scale scale) {
        this.scale = scale;
        this.text = text;
    }

    private ObjectNode lineAt(@Nullable Integer number) {
        return lines.computeIfAbsent(Objects.requireNonNullElse(number, NO_LINE), _ -> {
            ObjectNode line = Json.with(Json.object().put("line", number).put("inferred", false), Counts.ZERO, scale);
            List.of("columns", "tiers", "functions", "deoptimizations", "methods", "instructions")
                    .forEach(line::putArray);
            return line;
        });
    }

    void add(FileLine counted) {
        Position at = counted.all().site().position();
        Integer number = at.line();
        String lineText = number != null && number <= text.size() ? text.get(number - 1) : null;
        lieOutsideText |= number != null && lineText == null;
        ObjectNode line =
                Json.with(lineAt(number), counted.all().counts(), scale).put("inferred", at.inferred());
        for (Row row : counted.columns()) {
            int column = Objects.requireNonNull(row.site().position().column());
            Integer index = lineText == null ? null : indexIn(lineText, column, row.site());
            lieOutsideText |= index == null;
            Json.with(
                    line.withArrayProperty("columns")
                            .addObject()
                            .put("column", column)
                            .put("text_index", index)
                            .put("text_end", lineText == null || index == null ? null : endIn(lineText, row.site())),
                    row.counts(),
                    scale);
        }
        line.set("tiers", Json.tiers(counted.tiers(), scale));
        for (Row row : counted.functions())
            line.withArrayProperty("functions")
                    .add(row.site().position().function().name());
    }

    /** V8 puts a function's return just past its last character. */
    private static @Nullable Integer indexIn(String line, int column, Site site) {
        int index = site.indexOfColumn(column, line);
        return index <= line.length() ? index : null;
    }

    private static @Nullable Integer endIn(String line, Site site) {
        Position.End end = site.position().end();
        if (end == null) return null;
        if (Objects.equals(site.position().line(), end.line())) return indexIn(line, end.column(), site);
        return line.length();
    }

    void addDeoptimizations(Stream<Row> rows) {
        rows.collect(Collectors.groupingBy(
                        row -> Optional.ofNullable(row.site().position().line())))
                .forEach((line, ofLine) ->
                        lineAt(line.orElse(null)).set("deoptimizations", Json.deoptimizations(ofLine)));
    }

    void add(MethodProfile method) {
        if (method.hasFunctionLine()) {
            lineAt(method.getFunctionLine())
                    .withArrayProperty("methods")
                    .addObject()
                    .put("function", method.getFunction())
                    .put("deoptimizations", method.hasDeoptimizations() ? (Integer) method.getDeoptimizations() : null);
        }
        for (InstructionProfile instruction : method.getInstructionsList()) {
            if (instruction.hasLine())
                lineAt(instruction.getLine()).withArrayProperty("instructions").add(toJson(instruction));
        }
    }

    private static ObjectNode toJson(InstructionProfile instruction) {
        String type = switch (instruction.getType()) {
            case TYPE_BRANCH -> "branch";
            case TYPE_SWITCH -> "switch";
            case TYPE_CALL -> "call";
            case TYPE_UNKNOWN, UNRECOGNIZED -> "unknown";
        };
        return Json.object()
                .put("type", type)
                .put("bytecode_index", instruction.getBytecodeIndex())
                .put("executions", instruction.hasExecutions() ? (Long) instruction.getExecutions() : null)
                .put("exception_seen", instruction.hasExceptionSeen() ? (Boolean) instruction.getExceptionSeen() : null)
                .set(
                        "outcomes",
                        Json.array(
                                instruction.getOutcomesList().stream()
                                        .sorted(Comparator.comparingDouble(outcome -> -outcome.getProbability())),
                                outcome -> Json.object()
                                        .put("name", outcome.getName())
                                        .put("line", outcome.hasLine() ? (Integer) outcome.getLine() : null)
                                        .put("probability", outcome.getProbability())));
    }

    boolean lieOutsideText() {
        return lieOutsideText;
    }

    ArrayNode toJson() {
        return Json.array(lines.values().stream(), line -> line);
    }
}
