package dev.hotline.app.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The records of {@code hotline.rejected}, as they come, or summed by service and cause. */
public final class RejectedReport {
    private static final List<String> COLUMNS =
            List.of("time", "topic", "partition", "offset", "service", "host", "size_bytes", "reason");
    private static final int MAX_GROUPS = 10_000;
    private static final int SHOWN_GROUPS = 50;
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Group(long count, JsonNode last) {}

    private final Format format;
    private final Console console;
    private final Map<List<String>, Group> groups = new HashMap<>();
    private long recordCount;

    public RejectedReport(Format format, Console console) throws IOException {
        this.format = format;
        this.console = console;
        if (format == Format.TSV) console.out().write(TsvReport.row(COLUMNS.stream()));
    }

    public void add(byte[] json) throws IOException {
        ObjectNode record;
        try {
            record = JSON.readValue(json, ObjectNode.class);
        } catch (JsonProcessingException e) {
            console.warn("skipped a record that no resolver wrote: " + e.getOriginalMessage());
            return;
        }
        recordCount++;
        switch (format) {
            case JSON -> console.out().write(record + "\n");
            case TSV ->
                console.out()
                        .write(TsvReport.row(
                                COLUMNS.stream().map(name -> record.path(name).asText())));
            case TABLE -> group(record.retain(COLUMNS));
        }
    }

    /** Reasons that differ only in their numbers are one cause. */
    private void group(JsonNode record) {
        List<String> key = List.of(
                record.path("service").asText(), record.path("reason").asText().replaceAll("\\d+", ""));
        if (groups.size() < MAX_GROUPS || groups.containsKey(key))
            groups.merge(key, new Group(1, record), (earlier, _) -> new Group(earlier.count + 1, record));
    }

    public void finish() throws IOException {
        if (recordCount == 0) console.say("No record was rejected in that time.");
        if (!groups.isEmpty()) printTable();
        console.out().flush();
    }

    private void printTable() throws IOException {
        List<Group> shown = groups.values().stream()
                .sorted(Comparator.comparingLong(group -> -group.count))
                .limit(SHOWN_GROUPS)
                .toList();
        Grid grid = new Grid(1);
        grid.add(List.of("records", "service", "last host", "last time", "last reason"));
        for (Group group : shown) {
            grid.add(Stream.concat(
                            Stream.of(Text.count(group.count)),
                            Stream.of("service", "host", "time", "reason")
                                    .map(name ->
                                            Text.printable(group.last.path(name).asText("-"))))
                    .toList());
        }
        for (int row = 0; row <= shown.size(); row++)
            console.out().write(grid.line(row).stripTrailing() + "\n");
        if (shown.size() < groups.size())
            console.out()
                    .write("\nThese are the most frequent of " + Text.count(recordCount)
                            + " records; --format tsv shows them all.\n");
    }
}
