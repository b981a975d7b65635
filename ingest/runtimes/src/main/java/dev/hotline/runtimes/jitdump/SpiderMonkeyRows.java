package dev.hotline.runtimes.jitdump;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The rows of one SpiderMonkey dump. Their addresses have no shift, and the discriminator is the column, counted from 1.
 *
 * <p>Ion gives inlined code its own line under the outer function's file, with no mark. Baseline does not inline, and
 * compiles a function before Ion does, so its rows tell which places are the function's own.
 */
final class SpiderMonkeyRows {
    /** What {@code IONPERF=ir} names in place of the script: a file with a line for each instruction. */
    private static final Pattern LISTING =
            Pattern.compile("/jitdump-(?:ir|script)-\\d++\\.\\d++\\.(?:txt|iongraph\\.json)\\z");

    /** Each array is sorted. */
    private final Map<SourceFunction, long[]> ownPlaces = new HashMap<>();

    /** Whether these rows are SpiderMonkey's. No header field tells. */
    static boolean wrote(CodeName name, DebugRows rows) {
        return switch (name.tier()) {
            case "Ion", "Baseline", "IonIC" -> true;
            case null, default -> LISTING.matcher(fileOf(rows)).find();
        };
    }

    /** Ask in the order of the dump's loads. */
    Code code(CodeName name, DebugRows rows, SourceMaps sourceMaps) {
        SourceFunction function = name.function();
        // This also keeps out the listings, whatever they are called.
        if (!fileOf(rows).equals(function.file())) return name.withoutLines(sourceMaps);
        if ("Baseline".equals(name.tier())) ownPlaces.put(function, sortedPlaces(rows));
        long[] own = ownPlaces.get(function);
        boolean isCache = "IonIC".equals(name.tier());
        TableBuilder table = new TableBuilder(sourceMaps.original(function));
        for (int row = 0; row < rows.count(); row++) {
            // The slow paths of a whole function come after its last row, and have no rows of their own.
            boolean isSure = isCache
                    || (own != null && row < rows.count() - 1 && Arrays.binarySearch(own, place(rows, row)) >= 0);
            // With no table to check it against, that the row is the function's own is only a guess, and marked as one.
            Position position = isSure || own == null
                    ? new Position(
                            function,
                            function.file(),
                            rows.lines[row],
                            rows.discriminators[row],
                            null,
                            /* hidden= */ false,
                            !isSure,
                            null)
                    : Position.somewhereIn(function);
            table.row(rows.offsets[row], sourceMaps.original(position));
        }
        return table.build(name.kind(), name.tier());
    }

    /** All the rows of a record name one file. */
    private static String fileOf(DebugRows rows) {
        return rows.files.isEmpty() ? "" : new String(rows.files.getFirst(), UTF_8);
    }

    private static long[] sortedPlaces(DebugRows rows) {
        return IntStream.range(0, rows.count())
                .mapToLong(row -> place(rows, row))
                .sorted()
                .distinct()
                .toArray();
    }

    private static long place(DebugRows rows, int row) {
        return ((long) rows.lines[row] << Integer.SIZE) | Integer.toUnsignedLong(rows.discriminators[row]);
    }
}
