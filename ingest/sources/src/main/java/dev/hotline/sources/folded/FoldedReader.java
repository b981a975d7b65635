package dev.hotline.sources.folded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.Limits;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.sources.imported.BadProfileException;
import dev.hotline.sources.imported.ImportedFrame;
import dev.hotline.sources.imported.ImportedProcess;
import dev.hotline.sources.imported.ImportedProfile;
import dev.hotline.sources.imported.Measure;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Reads lines such as {@code main;parse (app.py:12);read 37}: the outermost frame first, and then a count. */
public final class FoldedReader {
    private static final Pattern COUNT = Pattern.compile("\\d{1,18}(\\.\\d{1,18})?");

    /** What follows the function, as py-spy and our own export write it. */
    private static final Pattern PLACE = Pattern.compile("(.+?):(\\d{1,9})(?::(\\d{1,9}))?\\)");

    private final ImportedProfile profile = new ImportedProfile();
    private final ImportedProcess process = profile.addProcess(null, null, Map.of());
    private final Map<String, Long> addresses = new HashMap<>();

    private FoldedReader() {}

    /** The format has no times, so all is dated at {@code writtenNanos}. */
    public static ImportedProfile read(byte[] content, long writtenNanos) {
        FoldedReader reader = new FoldedReader();
        Iterator<String> lines =
                new String(content, UTF_8).replace("\ufeff", "").lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            try {
                reader.add(lines.next().strip(), writtenNanos);
            } catch (BadProfileException e) {
                throw e.in("line " + number);
            }
        }
        return reader.profile;
    }

    private void add(String line, long unixNanos) {
        // JavaScript's private methods start with # too, but have no space after it.
        if (line.isEmpty() || line.matches("#+(\\s.*)?")) return;
        int countAt = Math.max(line.lastIndexOf(' '), line.lastIndexOf('\t')) + 1;
        if (!COUNT.matcher(line).region(countAt, line.length()).matches()) {
            if (line.startsWith("#")) return;
            if (addresses.isEmpty())
                throw new BadProfileException(
                        "this is not a perf.data file, as `perf record` writes, nor one of JFR, pprof, OTLP, .cpuprofile or folded stacks, whose lines end in a count");
            throw new BadProfileException("it ends in no count, as `main;parse 37` does in folded stacks");
        }
        long count = new BigDecimal(line.substring(countAt))
                .setScale(0, RoundingMode.HALF_UP)
                .longValue();
        // One more than the limit, so that the sample is marked as cut.
        LongStream.Builder innermostFirst = LongStream.builder();
        String stack = line.substring(0, countAt).strip();
        for (int end = stack.length(), depth = 0; end > 0 && depth <= Limits.MAX_STACK_DEPTH; depth++) {
            int start = stack.lastIndexOf(';', end - 1) + 1;
            if (start < end)
                innermostFirst.add(addresses.computeIfAbsent(stack.substring(start, end), this::addressOf));
            end = start - 1;
        }
        process.add(new ImportedProcess.Entry(
                Measure.SAMPLES.event(),
                unixNanos,
                count,
                count,
                innermostFirst.build().toArray(),
                0,
                Map.of()));
    }

    private long addressOf(String frame) {
        String text = Limits.clip(frame);
        if (text.equals("[unknown]")) return process.addressOf(new ImportedFrame.Nowhere());
        Position position = Position.somewhereIn(SourceFunction.named(text));
        int placeAt = placeIn(text);
        Matcher place = PLACE.matcher(text);
        if (placeAt > 0 && place.region(placeAt + 2, text.length()).matches()) {
            position = Position.at(
                    new SourceFunction(text.substring(0, placeAt), place.group(1), null, null),
                    place.group(1),
                    Integer.valueOf(place.group(2)),
                    place.group(3) == null ? null : Integer.valueOf(place.group(3)));
        }
        return process.addressOf(ImportedFrame.named(position));
    }

    /** The space before the bracket that the last one closes, or -1. Names and paths have brackets of their own. */
    private static int placeIn(String frame) {
        int depth = 0;
        for (int at = frame.length() - 1; at > 0; at--) {
            if (frame.charAt(at) == ')') depth++;
            if (frame.charAt(at) == '(') depth--;
            if (depth == 0) return frame.startsWith(" (", at - 1) ? at - 1 : -1;
        }
        return -1;
    }
}
