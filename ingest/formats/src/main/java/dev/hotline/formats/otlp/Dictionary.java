package dev.hotline.formats.otlp;

import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedFrame;
import dev.hotline.formats.imported.Locations;
import dev.hotline.formats.imported.ValueType;
import dev.hotline.model.Limits;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.code.Kind;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.Function;
import io.opentelemetry.proto.profiles.v1development.KeyValueAndUnit;
import io.opentelemetry.proto.profiles.v1development.Line;
import io.opentelemetry.proto.profiles.v1development.Link;
import io.opentelemetry.proto.profiles.v1development.Location;
import io.opentelemetry.proto.profiles.v1development.Mapping;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tables that all of a message's profiles refer to, by checked indexes. */
record Dictionary(ProfilesDictionary tables) {
    private static <T> T at(int index, List<T> table, T none, String what) {
        if (index == 0 && table.isEmpty()) return none;
        if (index < 0 || index >= table.size())
            throw new BadProfileException("the dictionary has no " + what + " " + index);
        return table.get(index);
    }

    private String string(int index) {
        return at(index, tables.getStringTableList(), "", "string");
    }

    ValueType type(io.opentelemetry.proto.profiles.v1development.ValueType type) {
        return new ValueType(string(type.getTypeStrindex()), string(type.getUnitStrindex()));
    }

    /** The ids of a trace and a span, as labels. An id of zeros stands for none. */
    Map<String, String> link(int index) {
        Link link = at(index, tables.getLinkTableList(), Link.getDefaultInstance(), "link");
        Map<String, String> ids = new HashMap<>();
        Map.of(Labels.TRACE_ID, link.getTraceId(), Labels.SPAN_ID, link.getSpanId())
                .forEach((name, id) -> {
                    String hex = Labels.clip(HexFormat.of().formatHex(id.toByteArray()));
                    if (hex.chars().anyMatch(digit -> digit != '0')) ids.put(name, hex);
                });
        return ids;
    }

    /** The innermost first. */
    List<Integer> locationsOf(int stack) {
        return at(
                        stack,
                        tables.getStackTableList(),
                        io.opentelemetry.proto.profiles.v1development.Stack.getDefaultInstance(),
                        "stack")
                .getLocationIndicesList();
    }

    Locations.Location location(int index) {
        Location location = at(index, tables.getLocationTableList(), Location.getDefaultInstance(), "location");
        String frameType = attributes(location.getAttributeIndicesList()).getOrDefault("profile.frame.type", "");
        // OpenTelemetry's eBPF profiler counts V8's columns from 0. In a minified script, one off is another line.
        int firstColumn = frameType.equals("v8js") ? 0 : 1;
        Kind kind = switch (frameType) {
            case "kernel" -> Kind.KERNEL;
            case "native", "go", "rust" -> Kind.NATIVE;
            default -> Kind.UNKNOWN;
        };
        return new Locations.Location(
                location.getLinesList().stream()
                        .map(line -> line(line, firstColumn))
                        .toList(),
                location.getMappingIndex() == 0 ? null : mapping(location.getMappingIndex()),
                location.getAddress(),
                kind);
    }

    private ImportedFrame.Line line(Line line, int firstColumn) {
        Function function =
                at(line.getFunctionIndex(), tables.getFunctionTableList(), Function.getDefaultInstance(), "function");
        return new ImportedFrame.Line(
                string(function.getNameStrindex()),
                string(function.getSystemNameStrindex()),
                string(function.getFilenameStrindex()),
                function.getStartLine(),
                line.getLine(),
                line.getColumn() + 1 - firstColumn);
    }

    private ImportedFrame.Mapping mapping(int index) {
        Mapping mapping = at(index, tables.getMappingTableList(), Mapping.getDefaultInstance(), "mapping");
        Map<String, String> attributes = attributes(mapping.getAttributeIndicesList());
        String path = string(mapping.getFilenameStrindex());
        String buildId = attributes.get("process.executable.build_id.gnu");
        // OpenTelemetry's eBPF profiler, known by its own kind of id, gives ELF addresses.
        return attributes.containsKey("process.executable.build_id.htlhash")
                ? new ImportedFrame.Mapping(path, buildId, 0, 0, 0)
                : new ImportedFrame.Mapping(
                        path, buildId, mapping.getMemoryStart(), mapping.getMemoryLimit(), mapping.getFileOffset());
    }

    Map<String, String> attributes(List<Integer> indexes) {
        if (indexes.size() > 4 * Limits.MAX_LABELS)
            throw new BadProfileException(
                    "it has " + indexes.size() + " attributes; the limit is " + 4 * Limits.MAX_LABELS);
        Map<String, String> all = new LinkedHashMap<>();
        for (int index : indexes) {
            KeyValueAndUnit attribute = attribute(index);
            put(string(attribute.getKeyStrindex()), attribute.getValue(), all);
        }
        return all;
    }

    private KeyValueAndUnit attribute(int index) {
        return at(index, tables.getAttributeTableList(), KeyValueAndUnit.getDefaultInstance(), "attribute");
    }

    /** Not clipped as a label is. It is empty if there is no such attribute. */
    String wholeText(List<Integer> indexes, String name) {
        return indexes.stream()
                .map(this::attribute)
                .filter(attribute -> string(attribute.getKeyStrindex()).equals(name))
                .map(attribute -> textOf(attribute.getValue()))
                .findFirst()
                .orElse("");
    }

    Map<String, String> attributesOf(List<KeyValue> attributes) {
        Map<String, String> all = new LinkedHashMap<>();
        for (KeyValue each : attributes) put(nameOf(each), each.getValue(), all);
        return all;
    }

    /** It is empty if there is no such list. */
    List<Long> numbersOf(List<KeyValue> attributes, String name) {
        return attributes.stream()
                .filter(each -> nameOf(each).equals(name))
                .flatMap(each -> each.getValue().getArrayValue().getValuesList().stream())
                .map(AnyValue::getIntValue)
                .toList();
    }

    private String nameOf(KeyValue attribute) {
        return attribute.getKey().isEmpty() ? string(attribute.getKeyStrindex()) : attribute.getKey();
    }

    private void put(String name, AnyValue value, Map<String, String> all) {
        String text = textOf(value);
        if (!name.isEmpty() && !text.isEmpty()) all.put(Labels.clip(name), Labels.clip(text));
    }

    /** Lists, maps and bytes make no labels. */
    private String textOf(AnyValue value) {
        return switch (value.getValueCase()) {
            case STRING_VALUE -> value.getStringValue();
            case STRING_VALUE_STRINDEX -> string(value.getStringValueStrindex());
            case INT_VALUE -> Long.toString(value.getIntValue());
            case DOUBLE_VALUE -> Double.toString(value.getDoubleValue());
            case BOOL_VALUE -> Boolean.toString(value.getBoolValue());
            default -> "";
        };
    }
}
