package dev.hotline.sources.jfr;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.producer.Sample;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.Limits;
import dev.hotline.sources.CaptureException;
import dev.hotline.sources.jitdump.JitChange;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/** Reads one JVM's JFR files, which may still grow, as samples on the wall clock. It holds one chunk at a time. */
public final class JfrReader {
    /** A sample, with what a source needs to know of it. */
    public record Taken(long timeNanos, int threadId, String threadName, Sample sample) {}

    /** The agent that writes the VM's profiles, as far as the kernel keeps its name. */
    private static final String OWN_THREADS = "hotline-vm-prof";
    /** An agent that listens for compiled code has the flag's effect. */
    private static final Pattern KEEPS_POSITIONS = Pattern.compile("\\+DebugNonSafepoints|libhotline|libasyncProfiler");

    private final ClassFiles classes;
    private final Frames frames;
    private final Measures measures = new Measures();
    private final Consumer<String> warnings;
    private Path path = Path.of("");
    private Chunks chunks = new Chunks(path);
    private int pid;
    private boolean hasDamage;
    private boolean hasOnlySafepoints;
    private boolean hasWarnedOfSafepoints;

    /** {@code loads} gets the made-up code, before any sample that is in it. */
    public JfrReader(ClassFiles classes, boolean infers, Consumer<JitChange> loads, Consumer<String> warnings) {
        this.classes = classes;
        this.warnings = warnings;
        frames = new Frames(classes, infers, loads);
    }

    public static boolean isJfr(Path file) throws IOException {
        if (!Files.isRegularFile(file)) return false;
        try (InputStream in = Files.newInputStream(file)) {
            return startsLike(in.readNBytes(Integer.BYTES));
        }
    }

    public static boolean startsLike(byte[] content) {
        return content.length >= Integer.BYTES && ByteBuffer.wrap(content).getInt() == Chunks.MAGIC;
    }

    /** Goes on to this file, from its start. */
    public void open(Path file) {
        path = file;
        chunks = new Chunks(file);
    }

    /** Reads the chunks that are whole and new. Each one's samples come in order of time. */
    public void readAvailable(Consumer<Taken> samples) throws IOException {
        for (boolean hasMore = true; hasMore; ) {
            List<Taken> taken = new ArrayList<>();
            try {
                hasMore = chunks.next(chunk -> taken.addAll(samplesOf(chunk)));
            } catch (CaptureException damaged) {
                hasDamage = true;
                warnings.accept(String.valueOf(damaged.getMessage()));
            }
            taken.forEach(samples);
        }
    }

    private List<Taken> samplesOf(RecordingFile chunk) throws IOException {
        boolean isAsyncProfilers =
                chunk.readEventTypes().stream().anyMatch(type -> type.getName().startsWith("profiler."));
        boolean hasTlabEvents = false;
        // Settings and the class path may come after the samples that need them.
        List<RecordedEvent> events = new ArrayList<>();
        while (chunk.hasMoreEvents()) {
            RecordedEvent event = chunk.readEvent();
            String type = event.getEventType().getName();
            hasTlabEvents |= type.endsWith("TLAB");
            if (Measures.TYPES.contains(type)) events.add(event);
            else if (type.equals("jdk.JVMInformation")) noteJvm(event);
            else if (type.equals("jdk.ActiveSetting") && isAsyncProfilers) measures.set(event);
            else if (type.equals("jdk.InitialSystemProperty") && "java.class.path".equals(event.getString("key")))
                classes.use(requireNonNullElse(event.getString("value"), ""));
        }
        if (hasOnlySafepoints && !hasWarnedOfSafepoints && !isAsyncProfilers) warnOfSafepoints(events);
        frames.startChunk();
        IdentityHashMap<RecordedStackTrace, long[]> stacks = new IdentityHashMap<>();
        IdentityHashMap<@Nullable RecordedStackTrace, Boolean> cuts = new IdentityHashMap<>();
        List<Taken> samples = new ArrayList<>();
        for (RecordedEvent event : events) {
            Measures.Measure measure = measures.of(event, isAsyncProfilers, hasTlabEvents);
            if (measure == null) continue;
            boolean isCut = cuts.computeIfAbsent(event.getStackTrace(), JfrReader::isCut);
            samples.add(take(event, measure, addressesOf(event, isAsyncProfilers, stacks), isCut));
        }
        samples.removeIf(taken -> taken.threadName.startsWith(OWN_THREADS));
        samples.sort(Comparator.comparingLong(Taken::timeNanos));
        return samples;
    }

    private void noteJvm(RecordedEvent information) {
        pid = information.hasField("pid") ? (int) information.getLong("pid") : 0;
        String arguments = information.hasField("jvmArguments") ? information.getString("jvmArguments") : null;
        hasOnlySafepoints =
                arguments != null && !KEEPS_POSITIONS.matcher(arguments).find();
    }

    private void warnOfSafepoints(List<RecordedEvent> events) {
        if (events.stream()
                .noneMatch(event ->
                        Measures.TIMER_TYPES.contains(event.getEventType().getName()))) return;
        hasWarnedOfSafepoints = true;
        warnings.accept(path + ": this JVM kept positions only at safepoints, so the lines of its compiled code may be"
                + " wrong. Start it with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.");
    }

    private long[] addressesOf(
            RecordedEvent event, boolean isAsyncProfilers, IdentityHashMap<RecordedStackTrace, long[]> stacks) {
        String type = event.getEventType().getName();
        RecordedStackTrace trace = event.getStackTrace();
        if (trace == null)
            return new long[] {type.equals(Measures.DEOPTIMIZATION) ? frames.addressOf(event) : Frames.NOWHERE};
        Frames.Types types = !isAsyncProfilers
                ? Frames.Types.INTERPRETED_OR_COMPILED
                : event.hasField("sampledThread") ? Frames.Types.NAME_COMPILERS : Frames.Types.MEANINGLESS;
        if (type.equals(Measures.MONITOR_ENTER)) return frames.addressesOf(trace.getFrames(), types, true);
        return stacks.computeIfAbsent(trace, _ -> frames.addressesOf(trace.getFrames(), types, false));
    }

    private static Taken take(RecordedEvent event, Measures.Measure measure, long[] addresses, boolean isCut) {
        long timeNanos = Duration.between(Instant.EPOCH, event.getEndTime()).toNanos();
        long weight = Math.clamp(measure.weight(), 0, (1L << Limits.MAX_WEIGHT_BITS) - 1);
        RecordedThread thread = event.hasField("sampledThread") ? event.getThread("sampledThread") : event.getThread();
        int threadId = thread == null ? 0 : (int) Math.max(0, thread.getOSThreadId());
        String threadName = thread == null
                ? ""
                : requireNonNullElse(thread.getJavaName(), requireNonNullElse(thread.getOSName(), ""));
        Sample sample = Sample.of(measure.event(), timeNanos, weight, addresses).onThread(threadId);
        if (isCut) sample = sample.cut();
        if (event.getEventType().getName().equals(Measures.DEOPTIMIZATION))
            sample = sample.labelled(Map.of(Labels.DEOPT_REASON, requireNonNullElse(event.getString("reason"), "")));
        return new Taken(timeNanos, threadId, threadName, sample);
    }

    /** A virtual thread that has waited gets its frames back from the heap a few at a time, and the rest are not walked. */
    private static boolean isCut(@Nullable RecordedStackTrace trace) {
        if (trace == null) return false;
        if (trace.isTruncated()) return true;
        List<RecordedFrame> stack = trace.getFrames();
        RecordedMethod outermost = stack.isEmpty() ? null : stack.getLast().getMethod();
        return outermost != null && "cont_returnBarrier".equals(outermost.getName());
    }

    /** 0 until the file has said. */
    public int pid() {
        return pid;
    }

    /** How many made-up addresses it remembers. */
    public int frameCount() {
        return frames.count();
    }

    /** Whether all of the file, and something, has been read. */
    public boolean isAtEnd() {
        return chunks.unreadBytes() == 0 && chunks.readBytes() > 0;
    }

    /** Whether all of the file has been read, and no chunk was left out. */
    public boolean isWhole() {
        return isAtEnd() && !hasDamage;
    }

    /** For a file that grows no more. */
    public void warnIfCut() {
        if (isAtEnd()) return;
        warnings.accept(
                CaptureException.at(
                        path,
                        chunks.readBytes(),
                        "the chunk here is unfinished, as when a JVM is killed or still runs. Its samples have no stacks, and are left out."));
    }
}
