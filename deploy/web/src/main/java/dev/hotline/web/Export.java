package dev.hotline.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.EventType;
import dev.hotline.store.history.Detail;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.export.CsvExport;
import dev.hotline.store.profile.export.FoldedExport;
import dev.hotline.store.profile.export.OtlpExport;
import dev.hotline.store.profile.export.PprofExport;
import dev.hotline.store.profile.export.View;
import io.javalin.http.Context;
import io.javalin.http.Header;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A selection in another tool's format. It goes to a file first, so that a slow reader holds up no query. */
record Export(Selection selection, Format format, View view) {
    enum Format {
        PPROF("pb.gz", "application/octet-stream"),
        OTLP("otlp", "application/x-protobuf"),
        FOLDED("folded", "text/plain; charset=utf-8"),
        CSV("csv", "text/csv; charset=utf-8"),
        PARQUET("parquet", "application/vnd.apache.parquet");

        private final String suffix;
        private final String contentType;

        Format(String suffix, String contentType) {
            this.suffix = suffix;
            this.contentType = contentType;
        }
    }

    static Export read(Parameters parameters) {
        Selection selection = parameters.selection();
        Format format = parameters.choice("format", List.of(Format.values()));
        return new Export(
                selection,
                format,
                parameters.choice(
                        "by",
                        switch (format) {
                            case FOLDED -> List.of(View.FUNCTION, View.LINE, View.MODULE, View.PACKAGE, View.SERVICE);
                            case CSV ->
                                List.of(
                                        View.LINE,
                                        View.FUNCTION,
                                        View.FILE,
                                        View.MODULE,
                                        View.PACKAGE,
                                        View.SERVICE,
                                        View.STACK,
                                        View.BYTECODE);
                            case PPROF, OTLP, PARQUET -> List.of(View.LINE);
                        }));
    }

    void answer(Snapshot history, Context context) throws IOException {
        Selected selected = history.select(selection);
        if (selected.heading() == null) throw nothingMatches(history, selected);
        Path file = Files.createTempFile("hotline-", "." + format.suffix);
        try {
            if (format == Format.PARQUET) selected.writeParquet(file);
            else if (format == Format.OTLP) writeOtlp(selected, history, file);
            else write(selected, file, history.notices());
            if (Files.size(file) == 0)
                throw new BadQueryException(
                        "format",
                        "the selection has no stacks, so this file would be empty. CSV and Parquet have its lines.");
            context.contentType(format.contentType)
                    .header(
                            Header.CONTENT_DISPOSITION,
                            "attachment; filename=\""
                                    + requireNonNullElse(selection.onlyService(), "services")
                                            .replaceAll("[^\\w.-]", "_")
                                    + "." + format.suffix + "\"")
                    .result(Files.newInputStream(file));
        } finally {
            Files.delete(file);
        }
    }

    /** Blames the filter that leaves nothing. */
    private BadQueryException nothingMatches(Snapshot history, Selected selected) {
        Snapshot.Choices choices = history.choices(selection);
        String none = "no samples from " + selected.from() + " to " + selected.to();
        List<String> events =
                choices.events().stream().map(EventType::name).distinct().toList();
        if (events.isEmpty())
            return history.services().stream()
                    .filter(seen -> selection.hasService(seen.name()))
                    .map(seen -> new BadQueryException(
                            "from",
                            "the service has " + none + ". Its first are from " + seen.first()
                                    + ", and its last end at " + seen.last() + "."))
                    .findFirst()
                    .orElseGet(() -> new BadQueryException(
                            "service",
                            selection.services().isEmpty()
                                    ? "the history has none yet."
                                    : "the history has none of that name. /api/services lists what there is."));
        if (selection.event() != null && !events.contains(selection.event()))
            return new BadQueryException(
                    "event", "it has " + none + ". The service has " + String.join(", ", events) + ".");
        String listed = " /api/labels lists what there is.";
        if (selection.version() != null
                && choices.versions().stream().noneMatch(seen -> seen.name().equals(selection.version())))
            return new BadQueryException("version", "it has " + none + "." + listed);
        for (Map.Entry<String, String> label : selection.labels().entrySet()) {
            if (!label.getValue().isEmpty() && !choices.labels().containsKey(label.getKey()))
                return new BadQueryException(
                        "label",
                        none + " have " + label.getKey()
                                + ". Resolvers keep only the labels that `--keep-label` names, and a replay has them all.");
        }
        return new BadQueryException("service", "it has " + none + " that pass all the filters." + listed);
    }

    private void writeOtlp(Selected all, Snapshot history, Path file) throws IOException {
        OtlpExport otlp = new OtlpExport();
        Selection ofEvent = selection.withEvent(requireNonNull(all.view()));
        all.versionsByService()
                .forEach((service, versions) -> versions.forEach(version -> {
                    EventProfile event = history.select(
                                    ofEvent.withService(service).withVersion(version.name()))
                            .profile(Detail.ALL);
                    history.notices().addAll(event.doubtsAboutStacks());
                    otlp.add(service, version.name(), event, all.from(), all.to());
                }));
        try (OutputStream out = Files.newOutputStream(file)) {
            otlp.write(out);
        }
    }

    private void write(Selected selected, Path file, Set<String> notices) throws IOException {
        boolean needsStacks = format != Format.CSV || view.needsStacks();
        boolean isOutline = format == Format.CSV && view.grouping().isOfGroups();
        EventProfile event;
        if (isOutline) event = selected.profileForRows(view.grouping());
        else if (view.grouping().isOfGroups()) event = selected.profileOfServices(Detail.ALL);
        else event = selected.profile(needsStacks ? Detail.ALL : Detail.LINES);
        if (needsStacks && !isOutline) notices.addAll(event.doubtsAboutStacks());
        if (format == Format.PPROF) {
            try (OutputStream out = Files.newOutputStream(file)) {
                new PprofExport().write(List.of(event), selected.from(), selected.to(), out);
            }
            return;
        }
        try (Writer out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8))) {
            if (format == Format.CSV) CsvExport.write(List.of(event), view, out);
            else FoldedExport.write(event, view.grouping(), out);
        }
    }
}
