package dev.hotline.perf;

import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.model.Site;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.sink.MemorySink;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Stack;
import dev.hotline.store.profile.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A capture, replayed into the real resolver. */
record Result(Profile profile, List<String> warnings) {
    static Result of(Path capture) throws IOException {
        return of(capture, JitOptions.DEFAULT, false);
    }

    static Result of(Path capture, JitOptions options) throws IOException {
        return of(capture, options, false);
    }

    /** The capture's folder is also the home that caches lie in. */
    static Result withSymbols(Path capture) throws IOException {
        return of(capture, JitOptions.DEFAULT, true);
    }

    private static Result of(Path path, JitOptions options, boolean readsSymbols) throws IOException {
        Result result = new Result(new Profile(), new ArrayList<>());
        Capture capture = new Capture(path, options, warning -> result.warnings.add(warning.toString()));
        List<NativeTable> tables = readsSymbols
                ? capture.readSymbols(SymbolSettings.of(List.of(), null, Map.of("HOME", path.toString())), _ -> {})
                : List.of();
        try (InProcessResolver resolver = new InProcessResolver(
                        new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS),
                        tables,
                        result.profile,
                        warning -> result.warnings.add(warning.toString()));
                HotlineProducer producer =
                        HotlineProducer.builder().blocking().writeTo(new MemorySink(resolver::receive))) {
            capture.replay(producer, new ProcessLabels("test", "", Map.of()), Instant.now(), () -> {});
        }
        return result;
    }

    /** Each stack, innermost frame first, with its samples. */
    Map<String, Long> stacks() {
        return profile.events().stream()
                .flatMap(EventProfile::stacks)
                .collect(Collectors.toMap(
                        stack -> stack.frames().stream()
                                .map(frame -> describe(frame.site()))
                                .collect(Collectors.joining(" < ")),
                        Stack::samples,
                        Long::sum));
    }

    private static String describe(Site site) {
        if (site.offset() != null) return site.module() + "+" + Long.toHexString(site.offset());
        if (site.reason() != null) return "?";
        Position at = site.position();
        return at.function().name()
                + (at.line() == null
                        ? ""
                        : " " + at.file() + ":" + at.line() + (at.column() == null ? "" : ":" + at.column()));
    }

    Summary summary() {
        return profile.events().getFirst().summary();
    }

    Map<String, Long> samplesByEvent() {
        return profile.events().stream()
                .collect(Collectors.toMap(
                        EventProfile::name, event -> event.summary().all().samples()));
    }
}
