package dev.hotline.runtimes.v8;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.files.bytes.FileWindow;
import dev.hotline.model.Warning;
import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one isolate's log, which may still be growing: it stops before a line that has no end yet.
 *
 * <pre>
 *  code-creation,TAG,KIND,MICROS,0xSTART,SIZE,LABEL[,0xSFI,MARK]
 *  script-source,ID,NAME,SOURCE
 *  code-source-info,0xSTART,SCRIPT,FN_START,FN_END,ROWS,INLININGS,FUNCTIONS
 *  sfi-move,0xFROM,0xTO
 * </pre>
 *
 * An SFI is the address of a function's record on V8's heap, and holds only until that moves.
 */
final class V8LogReader {
    private static final int CHUNK_BYTES = 1 << 18;
    private static final int MAX_LINE_BYTES = 16 << 20;
    private static final int MAX_NAME_BYTES = 32 << 10;
    private static final int MAX_FUNCTIONS = 200_000;
    private static final int MAX_SCRIPTS = 50_000;
    /** Earlier ones count bytecode in the rows of baseline code, or have none. */
    private static final int FIRST_V8_WITH_BASELINE_ROWS = 14;
    /** Bytecode is logged as code is, and seldom starts at such a boundary. No sample ever lands in it. */
    private static final int CODE_ALIGNMENT_BYTES = 16;

    private static final String SCRIPT_SOURCE = "script-source,";
    private static final Set<String> FUNCTION_TAGS = Set.of("JS", "LazyCompile", "Function", "Eval", "Script");
    /** V8 makes these before the program runs, so the jitdump has them in time. */
    private static final Set<String> BUILT_IN_TAGS = Set.of("Builtin", "BytecodeHandler");

    private final Path path;
    private final Remembered<Long, LoggedFunction> functions =
            new Remembered<>(MAX_FUNCTIONS, function -> function.script().isFile);
    private final Remembered<Integer, Script> scripts = new Remembered<>(MAX_SCRIPTS, script -> script.isFile);
    private final Set<String> fileNames = new HashSet<>();
    private final List<LoggedCode> created = new ArrayList<>();
    private long readBytes;
    private boolean startsInMidLine;
    private boolean isBehind;
    private int majorVersion;
    /** The last that was created, whose source information may follow. */
    private @Nullable LoggedCode open;

    private long openFunctionAddress;
    private long skippedCount;
    private long firstSkippedOffset;

    V8LogReader(Path path, long startBytes) {
        this.path = path;
        readBytes = startBytes;
        startsInMidLine = startBytes > 0;
    }

    /** The code that is new, up to about that many. A function's waits for the line with its rows. */
    List<LoggedCode> readAvailable(int maxCount) throws IOException {
        try (FileWindow file = new FileWindow(path)) {
            while (created.size() < maxCount) {
                long end = endOfLine(file);
                if (end < 0) break;
                if (!startsInMidLine) readLine(file, end);
                startsInMidLine = false;
                readBytes = end + 1;
            }
        }
        isBehind = created.size() >= maxCount;
        List<LoggedCode> complete = List.copyOf(created);
        created.clear();
        return complete;
    }

    private long endOfLine(FileWindow file) throws IOException {
        // Most lines are short, and asking for more would refill the window each time.
        for (long at = readBytes; at < file.sizeBytes(); ) {
            ByteBuffer chunk = file.read(at, at == readBytes ? 512 : CHUNK_BYTES);
            byte[] bytes = chunk.array();
            for (int start = chunk.arrayOffset(), i = start, end = start + chunk.limit(); i < end; i++) {
                if (bytes[i] == '\n') return at + i - start;
            }
            at += chunk.limit();
        }
        return -1;
    }

    private void readLine(FileWindow file, long end) throws IOException {
        try {
            String start = text(file, Math.min(end, readBytes + SCRIPT_SOURCE.length()));
            if (start.equals(SCRIPT_SOURCE)) {
                readScript(file, end);
            } else if (start.startsWith("code-") || start.startsWith("sfi-move,") || start.startsWith("v8-version,")) {
                readFields(text(file, end).stripTrailing().split(",", -1));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
            if (skippedCount++ == 0) firstSkippedOffset = readBytes;
            close();
        }
    }

    private String text(FileWindow file, long end) throws IOException {
        ByteBuffer bytes = file.read(readBytes, (int) Objects.checkIndex(end - readBytes, MAX_LINE_BYTES));
        return new String(bytes.array(), bytes.arrayOffset(), bytes.limit(), UTF_8);
    }

    private void readFields(String[] fields) {
        switch (fields[0]) {
            case "v8-version" -> majorVersion = Integer.parseInt(fields[1]);
            case "code-creation" -> readCreation(fields);
            case "code-source-info" -> readSourceInfo(fields);
            case "sfi-move" -> {
                LoggedFunction moved = functions.remove(Long.decode(fields[1]));
                if (moved == null) functions.remove(Long.decode(fields[2]));
                else functions.put(Long.decode(fields[2]), moved);
            }
            default -> {}
        }
    }

    /** A function's name may have bare commas, so what follows its label is taken from the right. */
    private void readCreation(String[] fields) {
        close();
        String tag = fields[1];
        if (BUILT_IN_TAGS.contains(tag)) return;
        int count = fields.length;
        boolean hasMark = FUNCTION_TAGS.contains(tag) && count >= 9 && fields[count - 2].startsWith("0x");
        String label = Escapes.undo(String.join(",", Arrays.asList(fields).subList(6, hasMark ? count - 2 : count)));
        long address = Long.decode(fields[4]);
        long sizeBytes = Objects.checkIndex(Long.parseLong(fields[5]), Integer.MAX_VALUE);
        Objects.checkIndex(address, Long.MAX_VALUE - sizeBytes);
        String mark = hasMark ? fields[count - 1] : "";
        openFunctionAddress = hasMark ? Long.decode(fields[count - 2]) : 0;
        open = new LoggedCode(Long.parseLong(fields[3]), address, sizeBytes, CodeName.parse(tag + ":" + mark + label));
        functions.remove(openFunctionAddress);
        if (!hasMark || open.name.kind() == Kind.WASM) close();
    }

    private void close() {
        if (open != null && open.sizeBytes > 0 && open.address % CODE_ALIGNMENT_BYTES == 0) created.add(open);
        open = null;
    }

    private void readSourceInfo(String[] fields) {
        LoggedCode code = open;
        Script script = scripts.get(Integer.valueOf(fields[2]));
        if (code != null && script != null && code.address == Long.decode(fields[1])) {
            LoggedFunction function = new LoggedFunction(
                    code.name.function(), script, Integer.parseInt(fields[3]), Integer.parseInt(fields[4]));
            script.align(Objects.checkIndex(function.startOffset(), Integer.MAX_VALUE), function.function());
            functions.put(openFunctionAddress, function);
            Kind kind = code.name.kind();
            if (kind == Kind.OPTIMIZED || (kind == Kind.BASELINE && majorVersion >= FIRST_V8_WITH_BASELINE_ROWS)) {
                List<@Nullable LoggedFunction> inlined = new ArrayList<>();
                for (StringTokenizer list = new StringTokenizer(fields[7], "S"); list.hasMoreTokens(); ) {
                    inlined.add(functions.get(Long.decode(list.nextToken())));
                }
                code.describe(function, fields[5], fields[6], inlined);
            }
        }
        close();
    }

    /** A script may have many megabytes, so it is never held whole. */
    private void readScript(FileWindow file, long end) throws IOException {
        String[] fields = text(file, Math.min(end, readBytes + MAX_NAME_BYTES)).split(",", 4);
        Objects.checkIndex(3, fields.length);
        Script script = new Script(fields[2].equals("<unknown>") ? null : Escapes.undo(fields[2]));
        Escapes source = new Escapes(script::add);
        int headBytes = String.join(",", fields[0], fields[1], fields[2], "").getBytes(UTF_8).length;
        for (long at = readBytes + headBytes; at < end; at += CHUNK_BYTES) {
            ByteBuffer chunk = file.read(at, (int) Math.min(CHUNK_BYTES, end - at));
            byte[] bytes = chunk.array();
            for (int i = chunk.arrayOffset(), last = i + chunk.limit(); i < last; i++) {
                // Only an escape can end a line.
                int plainStart = i;
                if (source.isBetweenEscapes()) {
                    while (i < last && bytes[i] != '\\') i++;
                }
                if (i > plainStart) script.addWithinLine(bytes, plainStart, i);
                if (i < last) source.add(bytes[i]);
            }
        }
        remember(Integer.parseInt(fields[1]), script);
    }

    /** An eval has no name, and the templates that {@code vm} compiles all have the same one. */
    private void remember(int id, Script script) {
        script.isFile = script.name != null && fileNames.size() < MAX_SCRIPTS && fileNames.add(script.name);
        scripts.put(id, script);
    }

    long readBytes() {
        return readBytes;
    }

    boolean isBehind() {
        return isBehind;
    }

    List<Warning> warnings() {
        return skippedCount == 0
                ? List.of()
                : List.of(Warning.damageAt(
                        path,
                        firstSkippedOffset,
                        "a line is damaged, so its code has only what the jitdump says. Lines skipped: " + skippedCount
                                + "."));
    }

    /** The log tells of each script and function once, and code that is compiled later refers to them. */
    void save(StateWriter out) throws IOException {
        Map<Integer, Script> byId = scripts.all();
        Map<Long, LoggedFunction> byAddress = functions.all();
        // A function may outlast its script's entry.
        Map<Script, Integer> indexes = new LinkedHashMap<>();
        Stream.concat(byId.values().stream(), byAddress.values().stream().map(LoggedFunction::script))
                .forEach(script -> indexes.putIfAbsent(script, indexes.size()));
        out.numbers(readBytes, majorVersion, indexes.size());
        for (Script script : indexes.keySet()) script.save(out);
        out.numbers(byId.size());
        for (int id : byId.keySet()) out.numbers(id);
        out.numbers(byAddress.size());
        for (Map.Entry<Long, LoggedFunction> entry : byAddress.entrySet()) {
            LoggedFunction function = entry.getValue();
            out.numbers(entry.getKey(), Objects.requireNonNull(indexes.get(function.script())));
            out.function(function.function());
            out.numbers(function.startOffset(), function.endOffset());
        }
    }

    void restore(StateReader in) throws IOException {
        readBytes = in.offsetPast(readBytes);
        startsInMidLine = false;
        majorVersion = in.smallNumber();
        List<Script> saved = new ArrayList<>();
        for (int count = in.count(); count > 0; count--) saved.add(Script.restore(in));
        for (Script script : saved.subList(0, in.count())) remember(in.smallNumber(), script);
        for (int count = in.count(); count > 0; count--) {
            long address = in.number();
            Script script = saved.get(in.smallNumber());
            functions.put(address, new LoggedFunction(in.function(), script, in.smallNumber(), in.smallNumber()));
        }
    }
}
