package dev.hotline.sources.cpuprofile;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.hotline.producer.Event;
import dev.hotline.protocol.Limits;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.sources.RecordedFiles;
import dev.hotline.sources.imported.BadProfileException;
import dev.hotline.sources.imported.ImportedFrame;
import dev.hotline.sources.imported.ImportedProcess;
import dev.hotline.sources.imported.ImportedProfile;
import dev.hotline.sources.sourcemap.SourceMaps;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads what {@code node --cpu-prof} and DevTools save. Only a stack's innermost frame has a line, and none has a column. */
public final class CpuProfileReader {
    private static final Event CPU = new Event("cpu", "nanoseconds");

    /** V8 samples by the wall clock, and waiting for work is no CPU time. */
    private static final Event IDLE = new Event("idle", "nanoseconds");

    private static final long MAX_DELTA_MICROS = TimeUnit.DAYS.toMicros(1);
    private static final ObjectReader JSON = new ObjectMapper()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .readerFor(Document.class);

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Document(@Nullable List<@Nullable Node> nodes, int @Nullable [] samples, long @Nullable [] timeDeltas) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Node(
            int id,
            @Nullable CallFrame callFrame,
            int @Nullable [] children,
            @Nullable List<@Nullable Ticks> positionTicks) {}

    /** Lines and columns count from 0 here. */
    record CallFrame(
            @Nullable String functionName,
            @Nullable String url,
            @Nullable Integer lineNumber,
            @Nullable Integer columnNumber) {
        SourceFunction function() {
            return new SourceFunction(
                    Limits.clip(requireNonNullElse(functionName, "")),
                    Limits.clip(RecordedFiles.pathOf(requireNonNullElse(url, ""))),
                    requireNonNullElse(lineNumber, -1) + 1,
                    requireNonNullElse(columnNumber, -1) + 1);
        }
    }

    /** The line counts from 1. */
    record Ticks(int line, int ticks) {}

    /** A node, and how far its samples have used up its ticks. */
    private static final class Call {
        final SourceFunction function;
        final Deque<Ticks> ticks = new ArrayDeque<>();

        @Nullable
        Call caller;

        long address;
        int usedTicks;
        long @Nullable [] addresses;

        Call(SourceFunction function) {
            this.function = function;
        }
    }

    private final SourceMaps maps;
    private final boolean infers;
    private final ImportedProfile profile = new ImportedProfile();
    private final ImportedProcess process = profile.addProcess(null, null, Map.of());
    private final Map<Integer, Call> calls = new HashMap<>();
    private final Set<String> ownScripts = new HashSet<>();

    private CpuProfileReader(SourceMaps maps, boolean infers) {
        this.maps = maps;
        this.infers = infers;
    }

    /** Its clock is a monotonic one, so it is dated to end at {@code writtenNanos}. */
    public static ImportedProfile read(byte[] content, long writtenNanos, SourceMaps maps, boolean infers)
            throws IOException {
        Document document;
        try {
            document = JSON.readValue(content);
        } catch (JsonProcessingException e) {
            JsonLocation at = requireNonNullElse(e.getLocation(), JsonLocation.NA);
            throw new BadProfileException("this JSON is no .cpuprofile ("
                            + e.getOriginalMessage().replaceFirst("(?s) \\(start marker.*", "") + ")")
                    .in("line " + at.getLineNr() + ", column " + at.getColumnNr());
        }
        if (document.nodes == null
                || document.samples == null
                || document.timeDeltas == null
                || document.samples.length != document.timeDeltas.length)
            throw new BadProfileException(
                    "this JSON is no .cpuprofile, which has nodes, samples and as many timeDeltas");
        CpuProfileReader reader = new CpuProfileReader(maps, infers);
        reader.link(document.nodes);
        reader.addSamples(document.samples, document.timeDeltas, writtenNanos);
        return reader.profile;
    }

    private void link(List<@Nullable Node> nodes) {
        Map<Integer, Integer> callers = new HashMap<>();
        for (Node node : nodes) {
            if (node == null || node.callFrame == null)
                throw new BadProfileException("node " + calls.size() + " has no callFrame");
            Call call = new Call(node.callFrame.function());
            if (calls.put(node.id, call) != null) throw new BadProfileException("two nodes have the id " + node.id);
            call.address = addressOf(Position.somewhereIn(call.function));
            if (node.positionTicks != null) {
                for (Ticks each : node.positionTicks) if (each != null && each.ticks > 0) call.ticks.add(each);
            }
            for (int child : requireNonNullElse(node.children, new int[0])) callers.put(child, node.id);
            String script = call.function.file();
            if (script != null && !script.startsWith("node:")) ownScripts.add(script);
        }
        callers.forEach((child, caller) -> call(child).caller = call(caller));
    }

    private Call call(int id) {
        Call call = calls.get(id);
        if (call == null) throw new BadProfileException("no node has the id " + id);
        return call;
    }

    private void addSamples(int[] samples, long[] deltasMicros, long endNanos) {
        // V8 sometimes writes a sample before the one that precedes it.
        long[] weights = LongStream.of(deltasMicros)
                .map(micros -> 1000 * Math.clamp(micros, 0, MAX_DELTA_MICROS))
                .toArray();
        long unixNanos = endNanos - LongStream.of(weights).sum();
        for (int at = 0; at < samples.length; at++) {
            unixNanos += weights[at];
            try {
                Call call = call(samples[at]);
                Event event = "(idle)".equals(call.function.name()) ? IDLE : CPU;
                process.add(
                        new ImportedProcess.Entry(event, unixNanos, 1, weights[at], nextStackOf(call), 0, Map.of()));
            } catch (BadProfileException e) {
                throw e.in("sample " + at);
            }
        }
    }

    /** V8 counts a node's samples by line, and does not say which was where. So they take the lines in turn. */
    private long[] nextStackOf(Call call) {
        Ticks ticks = call.ticks.peekFirst();
        long[] addresses = call.addresses;
        if (addresses == null) {
            LongStream.Builder stack = LongStream.builder()
                    .add(ticks == null ? call.address : addressOf(positionOf(call.function, ticks.line)));
            int depth = 1;
            // The root is no frame.
            for (Call outer = call.caller;
                    outer != null && outer.caller != null && depth++ <= Limits.MAX_STACK_DEPTH;
                    outer = outer.caller) stack.add(outer.address);
            addresses = stack.build().toArray();
            call.addresses = addresses;
        }
        if (ticks != null && ++call.usedTicks == ticks.ticks) {
            call.ticks.removeFirst();
            call.usedTicks = 0;
            call.addresses = null;
        }
        return addresses;
    }

    /** V8 gives inlined code's lines to the outer function, without their script. One above that function shows it. */
    private Position positionOf(SourceFunction function, int line) {
        if (function.line() == null) return Position.somewhereIn(function);
        if (line >= function.line()) return Position.at(function, function.file(), line, null);
        return infers && ownScripts.size() == 1 && ownScripts.contains(function.file())
                ? new Position(function, function.file(), line, null, null, false, true, null)
                : Position.somewhereIn(function);
    }

    private long addressOf(Position position) {
        return process.addressOf(new ImportedFrame.Named(maps.original(position), Kind.UNKNOWN));
    }
}
