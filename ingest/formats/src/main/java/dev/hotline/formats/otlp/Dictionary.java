package dev.hotline.formats.otlp;

import com.google.protobuf.ByteString;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedFrame;
import dev.hotline.formats.imported.Locations;
import dev.hotline.formats.imported.Messages;
import dev.hotline.formats.imported.ValueType;
import dev.hotline.model.Limits;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.OtelNames;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.wire.Otlp;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables that all of a message's profiles refer to, by checked indexes. What is used again is decoded once. */
final class Dictionary {
    private record Attribute(String name, String text) {}

    private final Otlp.Dictionary tables;
    private final @Nullable String[] strings;
    private final @Nullable Attribute[] attributes;
    private final ImportedFrame.@Nullable Mapping[] mappings;
    private final @Nullable String[] frameTypes;

    Dictionary(Otlp.Dictionary tables) {
        this.tables = tables;
        strings = new @Nullable String[Math.max(1, tables.getStringsCount())];
        attributes = new @Nullable Attribute[Math.max(1, tables.getAttributesCount())];
        mappings = new ImportedFrame.@Nullable Mapping[Math.max(1, tables.getMappingsCount())];
        frameTypes = new @Nullable String[Math.max(1, tables.getLocationsCount())];
    }

    private static <T> T at(int index, List<T> table, T none, String what) {
        if (index == 0 && table.isEmpty()) return none;
        if (index < 0 || index >= table.size())
            throw new BadProfileException("the dictionary has no " + what + " " + index);
        return table.get(index);
    }

    private String string(int index) {
        ByteString bytes = at(index, tables.getStringsList(), ByteString.EMPTY, "string");
        String text = strings[index];
        if (text == null) strings[index] = text = Messages.textOf(bytes);
        return text;
    }

    ValueType type(Otlp.ValueType type) {
        return new ValueType(string(type.getNameString()), string(type.getUnitString()));
    }

    /** Adds the ids of a trace and a span, as labels. An id of zeros stands for none. */
    void addLink(int index, Map<String, String> labels) {
        Otlp.Link link = at(index, tables.getLinksList(), Otlp.Link.getDefaultInstance(), "link");
        Map.of(Labels.TRACE_ID, link.getTraceId(), Labels.SPAN_ID, link.getSpanId())
                .forEach((name, id) -> {
                    String hex = Labels.clip(HexFormat.of().formatHex(id.toByteArray()));
                    if (hex.chars().anyMatch(digit -> digit != '0')) labels.put(name, hex);
                });
    }

    /** The innermost first. */
    Otlp.Stack stack(int index) {
        return at(index, tables.getStacksList(), Otlp.Stack.getDefaultInstance(), "stack");
    }

    private Otlp.Location stored(int location) {
        return at(location, tables.getLocationsList(), Otlp.Location.getDefaultInstance(), "location");
    }

    /** Empty if it is not stated. */
    String frameTypeOf(int location) {
        String type = location >= 0 && location < frameTypes.length ? frameTypes[location] : null;
        if (type == null) {
            type = wholeText(stored(location).getAttributesList(), "profile.frame.type");
            frameTypes[location] = type;
        }
        return type;
    }

    /** Whether OpenTelemetry's eBPF profiler has named it from Go's own table, which it does with no inlined calls. */
    boolean isNamedFromGosTable(int location) {
        if (!frameTypeOf(location).equals("go")) return false;
        Otlp.Location stored = stored(location);
        return stored.getLinesCount() == 1
                && stored.getMapping() != 0
                && !wholeText(storedMapping(stored.getMapping()).getAttributesList(), OtelNames.FILE_ID)
                        .isEmpty();
    }

    Locations.Location location(int index, boolean isCaller) {
        Otlp.Location location = stored(index);
        String frameType = frameTypeOf(index);
        // OpenTelemetry's eBPF profiler counts V8's columns from 0. In a minified script, one off is another line.
        int firstColumn = frameType.equals("v8js") ? 0 : 1;
        Kind kind = switch (frameType) {
            case "kernel" -> Kind.KERNEL;
            case "native", "go", "rust" -> Kind.NATIVE;
            default -> Kind.UNKNOWN;
        };
        List<ImportedFrame.Line> lines = new ArrayList<>(location.getLinesCount());
        for (Otlp.Line line : location.getLinesList()) lines.add(line(line, firstColumn));
        return new Locations.Location(
                lines,
                location.getMapping() == 0 ? null : mapping(location.getMapping()),
                location.getAddress(),
                kind,
                !isNamedFromGosTable(index)
                        ? Locations.Lines.WHOLE
                        : isCaller ? Locations.Lines.AFTER_CALL : Locations.Lines.FLATTENED);
    }

    private ImportedFrame.Line line(Otlp.Line line, int firstColumn) {
        Otlp.Function function =
                at(line.getFunction(), tables.getFunctionsList(), Otlp.Function.getDefaultInstance(), "function");
        return new ImportedFrame.Line(
                string(function.getNameString()),
                string(function.getSymbolString()),
                string(function.getFileString()),
                function.getFirstLine(),
                line.getLine(),
                line.getColumn() + 1 - firstColumn);
    }

    private Otlp.Mapping storedMapping(int index) {
        return at(index, tables.getMappingsList(), Otlp.Mapping.getDefaultInstance(), "mapping");
    }

    private ImportedFrame.Mapping mapping(int index) {
        Otlp.Mapping stored = storedMapping(index);
        ImportedFrame.Mapping mapping = mappings[index];
        if (mapping != null) return mapping;
        String path = string(stored.getPathString());
        String buildId = wholeText(stored.getAttributesList(), OtelNames.BUILD_ID);
        String fileId = wholeText(stored.getAttributesList(), OtelNames.FILE_ID);
        // OpenTelemetry's eBPF profiler, known by its own kind of id, gives ELF addresses.
        mapping = fileId.isEmpty()
                ? new ImportedFrame.Mapping(path, buildId, stored.getStart(), stored.getLimit(), stored.getFileOffset())
                : new ImportedFrame.Mapping(path, buildId.isEmpty() ? fileId : buildId, 0, 0, 0);
        mappings[index] = mapping;
        return mapping;
    }

    private Attribute attribute(int index) {
        Otlp.Attribute stored = storedAttribute(index);
        Attribute attribute = attributes[index];
        if (attribute == null)
            attributes[index] = attribute = new Attribute(string(stored.getNameString()), textOf(stored.getValue()));
        return attribute;
    }

    private Otlp.Attribute storedAttribute(int index) {
        return at(index, tables.getAttributesList(), Otlp.Attribute.getDefaultInstance(), "attribute");
    }

    private static List<Integer> checked(List<Integer> indexes) {
        if (indexes.size() > 4 * Limits.MAX_LABELS)
            throw new BadProfileException(
                    "it has " + indexes.size() + " attributes; the limit is " + 4 * Limits.MAX_LABELS);
        return indexes;
    }

    void addAttributes(List<Integer> indexes, Map<String, String> labels) {
        for (int index : checked(indexes)) {
            Attribute attribute = attribute(index);
            if (!attribute.name.isEmpty() && !attribute.text.isEmpty())
                labels.put(Labels.clip(attribute.name), Labels.clip(attribute.text));
        }
    }

    /** Not clipped as a label is. It is empty if there is no such attribute. */
    String wholeText(List<Integer> indexes, String name) {
        for (int index : checked(indexes)) {
            Attribute attribute = attribute(index);
            if (attribute.name.equals(name)) return attribute.text;
        }
        return "";
    }

    /** It is empty if there is no such list. */
    Set<String> textsOf(List<Integer> indexes, String name) {
        for (int index : checked(indexes)) {
            if (attribute(index).name.equals(name))
                return storedAttribute(index).getValue().getArray().getValuesList().stream()
                        .map(this::textOf)
                        .collect(Collectors.toSet());
        }
        return Set.of();
    }

    /** Not clipped, since one may hold a list of others. */
    Map<String, String> attributesOf(List<Otlp.NamedValue> stated) {
        Map<String, String> all = new LinkedHashMap<>();
        for (Otlp.NamedValue each : stated) {
            String name = nameOf(each);
            String text = textOf(each.getValue());
            if (!name.isEmpty() && !text.isEmpty()) all.put(name, text);
        }
        return all;
    }

    /** It is empty if there is no such list. */
    List<Long> numbersOf(List<Otlp.NamedValue> stated, String name) {
        return stated.stream()
                .filter(each -> nameOf(each).equals(name))
                .flatMap(each -> each.getValue().getArray().getValuesList().stream())
                .map(Otlp.Value::getWhole)
                .toList();
    }

    private String nameOf(Otlp.NamedValue attribute) {
        return attribute.getName().isEmpty() ? string(attribute.getNameString()) : Messages.textOf(attribute.getName());
    }

    /** Lists, maps and bytes make no labels. */
    private String textOf(Otlp.Value value) {
        return switch (value.getKindCase()) {
            case TEXT -> Messages.textOf(value.getText());
            case TEXT_STRING -> string(value.getTextString());
            case WHOLE -> Long.toString(value.getWhole());
            case FRACTION -> Double.toString(value.getFraction());
            case TRUTH -> Boolean.toString(value.getTruth());
            default -> "";
        };
    }
}
