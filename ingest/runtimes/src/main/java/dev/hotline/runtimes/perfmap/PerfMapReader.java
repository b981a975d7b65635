package dev.hotline.runtimes.perfmap;

import dev.hotline.files.CaptureException;
import dev.hotline.files.TextFiles;
import dev.hotline.files.bytes.FileWindow;
import dev.hotline.model.Warning;
import dev.hotline.protocol.code.Code;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * Reads a perf map, whose lines are {@code START SIZE NAME} in hex. It has no times, so every line holds for the whole
 * run, and where lines overlap the later one wins. The file may still be growing, or be rewritten whole.
 */
public final class PerfMapReader {
    /**
     * A line, or what later lines have left of one.
     *
     * @param isReused whether an earlier line had the very same place
     */
    public record Range(long address, long sizeBytes, Code code, boolean isReused) {
        long endAddress() {
            return address + sizeBytes;
        }
    }

    private static final Pattern LINE = Pattern.compile(
            "\\s*+(?:0[xX])?(\\p{XDigit}{1,16})\\s++(?:0[xX])?(\\p{XDigit}{1,16})\\s++(.++)", Pattern.DOTALL);
    private static final int MAX_LINE_BYTES = 1 << 20;

    private final Path path;
    private final SourceMaps sourceMaps;
    private final NavigableMap<Long, Range> ranges = new TreeMap<>();
    private final List<Range> newRanges = new ArrayList<>();
    private final CRC32C readChecksum = new CRC32C();
    private long readBytes;
    private long lineCount;
    private long refusedLineCount;
    private long firstRefusedLine;
    private boolean endsInMidLine;

    public PerfMapReader(Path path) {
        this(path, SourceMaps.none());
    }

    public PerfMapReader(Path path, SourceMaps sourceMaps) {
        this.path = path;
        this.sourceMaps = sourceMaps;
    }

    /** Reads the lines that are new. Returns whether the file was rewritten, and the earlier lines forgotten. */
    public boolean readAvailable() throws IOException {
        try (FileWindow file = new FileWindow(path)) {
            newRanges.clear();
            boolean rewritten = !startsWithWhatWasRead(file);
            if (rewritten) forgetAll();
            endsInMidLine = false;
            while (readBytes < file.sizeBytes() && !endsInMidLine) readLines(file.read(readBytes, MAX_LINE_BYTES));
            return rewritten;
        }
    }

    private boolean startsWithWhatWasRead(FileWindow file) throws IOException {
        if (file.sizeBytes() < readBytes) return false;
        CRC32C checksum = new CRC32C();
        for (long at = 0; at < readBytes; at += MAX_LINE_BYTES) {
            checksum.update(file.read(at, (int) Math.min(MAX_LINE_BYTES, readBytes - at)));
        }
        return checksum.getValue() == readChecksum.getValue();
    }

    private void forgetAll() {
        ranges.clear();
        readChecksum.reset();
        readBytes = 0;
        lineCount = 0;
        refusedLineCount = 0;
    }

    private void readLines(ByteBuffer bytes) throws CaptureException {
        int end = bytes.limit();
        while (end > 0 && bytes.get(end - 1) != '\n') end--;
        if (end == 0 && bytes.limit() == MAX_LINE_BYTES) {
            throw new CaptureException(
                    path, readBytes, "line " + (lineCount + 1) + " is over 1 MiB long; this is not a perf map");
        }
        // A last line with no newline may be half written, and half a name is a wrong name.
        endsInMidLine = end == 0;
        ByteBuffer whole = bytes.slice(0, end);
        readChecksum.update(whole.duplicate());
        readBytes += end;
        byte[] text = new byte[end];
        whole.get(text);
        TextFiles.records(new StringReader(TextFiles.decodeLeniently(text)))
                .lines()
                .forEach(this::addLine);
    }

    private void addLine(String line) {
        lineCount++;
        if (line.isBlank()) return;
        Matcher fields = LINE.matcher(line);
        boolean matches = fields.matches();
        long address = matches ? Long.parseUnsignedLong(fields.group(1), 16) : -1;
        long sizeBytes = matches ? Long.parseUnsignedLong(fields.group(2), 16) : -1;
        if (address < 0 || sizeBytes < 0 || address + sizeBytes < 0) {
            if (refusedLineCount++ == 0) firstRefusedLine = lineCount;
        } else if (sizeBytes > 0) {
            String name = fields.group(3).strip();
            Code code = CodeName.parse(name).withoutLines(sourceMaps);
            Range earlier = ranges.get(address);
            boolean isReused = earlier != null && earlier.sizeBytes == sizeBytes;
            // CPython never frees a trampoline, so it reuses no address.
            Range range = new Range(address, sizeBytes, name.startsWith("py::") ? code : code.uncertain(), isReused);
            cover(range);
            newRanges.add(range);
        }
    }

    private void cover(Range range) {
        splitAt(range.address);
        splitAt(range.endAddress());
        ranges.subMap(range.address, range.endAddress()).clear();
        ranges.put(range.address, range);
    }

    private void splitAt(long address) {
        Map.Entry<Long, Range> before = ranges.lowerEntry(address);
        if (before == null || before.getValue().endAddress() <= address) return;
        Range whole = before.getValue();
        ranges.put(whole.address, new Range(whole.address, address - whole.address, whole.code, whole.isReused));
        ranges.put(address, new Range(address, whole.endAddress() - address, whole.code, whole.isReused));
    }

    /** Those of the last read, in the order of their lines. They may overlap. */
    public List<Range> newRanges() {
        return List.copyOf(newRanges);
    }

    public List<Range> ranges() {
        return List.copyOf(ranges.values());
    }

    public boolean covers(long address) {
        Map.Entry<Long, Range> floor = ranges.floorEntry(address);
        return floor != null && address < floor.getValue().endAddress();
    }

    /** What was passed over, for a file that will grow no more. */
    public List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>();
        if (refusedLineCount > 0) {
            warnings.add(Warning.at(
                    Warning.Kind.DAMAGE,
                    path,
                    "line " + firstRefusedLine,
                    "expected START SIZE NAME, with the numbers in hex. Lines refused: %d of %d."
                            .formatted(refusedLineCount, lineCount)));
        }
        if (endsInMidLine) {
            warnings.add(Warning.at(
                    Warning.Kind.DAMAGE,
                    path,
                    "line " + (lineCount + 1),
                    "the last line has no newline, so it may be cut short and is not used."));
        }
        return warnings;
    }
}
