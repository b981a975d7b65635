package dev.hotline.runtimes.classes;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Kotlin class's {@code SourceDebugExtension}, in the form of JSR 45. Kotlin gives an inline function's body line numbers
 * past the end of the caller's file. One stratum has their true places, and the other has the outermost call's.
 *
 * <pre>
 * SMAP            *S Kotlin                   *S KotlinDebug
 * Main.kt         *F                          *F
 * Kotlin          + 1 Main.kt                 + 1 Main.kt
 *                 shop/MainKt                 shop/MainKt
 *                 + 2 Util.kt                 *L
 *                 shop/UtilKt                 3#1:11,3          Lines 11 to 13 were called at line 3.
 *                 *L                          *E
 *                 1#1,10:1
 *                 4#2,3:11                                      Lines 11 to 13 are 4 to 6 of file 2.
 * </pre>
 */
final class Smap {
    private static final Pattern FILE = Pattern.compile("(\\+ )?(\\d{1,9}) (.+)");
    private static final Pattern LINES =
            Pattern.compile("(\\d{1,9})(?:#(\\d{1,9}))?(?:,(\\d{1,9}))?:(\\d{1,9})(?:,(\\d{1,9}))?");
    /** The file of a line that only stops a debugger. */
    private static final String NO_CLASS = "kotlin/jvm/internal/FakeKt";

    /** A true place. Its class's name has slashes. */
    record Origin(String className, String fileName, int line, boolean isInlined) {}

    private record File(String className, String name) {}

    private record Range(File file, int firstLine, int lineCount, int statedPerLine, boolean isInlined) {}

    private final NavigableMap<Integer, Range> bodies = new TreeMap<>();
    private final NavigableMap<Integer, Range> calls = new TreeMap<>();

    private Smap() {}

    /** Null if it is not Kotlin's, or any part of it cannot be read. */
    static @Nullable Smap parse(String text) {
        Iterator<String> lines = text.lines().iterator();
        if (!lines.hasNext() || !lines.next().equals("SMAP")) return null;
        Smap map = new Smap();
        NavigableMap<Integer, Range> stratum = null;
        Map<String, File> files = new HashMap<>();
        String section = "";
        String fileId = "0";
        while (lines.hasNext()) {
            String line = lines.next().strip();
            if (line.startsWith("*S")) {
                stratum = line.equals("*S Kotlin") ? map.bodies : line.equals("*S KotlinDebug") ? map.calls : null;
                files = new HashMap<>();
            }
            if (line.startsWith("*")) {
                section = line;
            } else if (stratum != null && section.equals("*F")) {
                Matcher file = FILE.matcher(line);
                if (!file.matches() || (file.group(1) != null && !lines.hasNext())) return null;
                files.put(file.group(2), new File(file.group(1) == null ? "" : lines.next(), file.group(3)));
            } else if (stratum != null && section.equals("*L")) {
                Matcher range = LINES.matcher(line);
                if (!range.matches()) return null;
                if (range.group(2) != null) fileId = range.group(2);
                File file = files.get(fileId);
                if (file == null) return null;
                // The first range is the class's own file, unchanged.
                stratum.put(
                        numberOf(range, 4),
                        new Range(
                                file, numberOf(range, 1), numberOf(range, 3), numberOf(range, 5), !stratum.isEmpty()));
            }
        }
        return map.bodies.isEmpty() || !section.equals("*E") ? null : map;
    }

    private static int numberOf(Matcher range, int group) {
        return range.group(group) == null ? 1 : Integer.parseInt(range.group(group));
    }

    /** Null for a line that stands for no source. */
    @Nullable
    Origin originOf(int statedLine) {
        Map.Entry<Integer, Range> entry = around(bodies, statedLine);
        if (entry == null || entry.getValue().file.className.equals(NO_CLASS)) return null;
        Range range = entry.getValue();
        int line = range.firstLine + (statedLine - entry.getKey()) / range.statedPerLine;
        return new Origin(range.file.className, range.file.name, line, range.isInlined);
    }

    /** In the class's own file. Old compilers wrote the count in the wrong place, and still meant one line. */
    @Nullable
    Integer callLineOf(int statedLine) {
        Map.Entry<Integer, Range> entry = around(calls, statedLine);
        return entry == null ? null : entry.getValue().firstLine;
    }

    /** Of the class itself, which is another package's if the class was copied from an inline function. */
    Origin ownLine(int line) {
        File file = bodies.firstEntry().getValue().file;
        return new Origin(file.className, file.name, line, false);
    }

    private static Map.@Nullable Entry<Integer, Range> around(NavigableMap<Integer, Range> ranges, int statedLine) {
        Map.Entry<Integer, Range> entry = ranges.floorEntry(statedLine);
        if (entry == null) return null;
        Range range = entry.getValue();
        return statedLine - entry.getKey() < (long) range.lineCount * range.statedPerLine ? entry : null;
    }
}
