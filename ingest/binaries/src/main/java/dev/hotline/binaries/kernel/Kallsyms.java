package dev.hotline.binaries.kernel;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hotline.binaries.nativetable.CodeRanges;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.binaries.symbols.Quality;
import dev.hotline.files.CaptureException;
import dev.hotline.files.TextFiles;
import dev.hotline.model.Warning;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A copy of {@code /proc/kallsyms}, whose lines are {@code ADDRESS TYPE NAME [MODULE]}. It holds for one boot. */
public final class Kallsyms {
    private record Symbol(long address, String name, boolean global, String module) {}

    private static final String CORE = "";
    private static final Set<String> MARKS = Set.of("_text", "_stext", "_etext", "_edata");
    /** Older perf runs the kernel's mapping on to the first module, or to the end of memory. */
    private static final long MAX_KERNEL_BYTES = 256 << 20;

    private static final String CODE_TYPES = "tTwW";
    private static final long MAX_FILE_BYTES = 256 << 20;

    private static final int PAGE_BYTES = 4096;

    private final Path path;
    private final List<Symbol> symbols = new ArrayList<>();
    private final Map<String, Long> marks = new HashMap<>();

    /** Throws if it is of no use, with the cure. */
    public Kallsyms(Path path, Consumer<Warning> warnings) throws IOException {
        this.path = path;
        if (Files.size(path) > MAX_FILE_BYTES) throw new CaptureException(path, "it is over the limit of 256 MiB.");
        int lineNumber = 0;
        int firstBadLine = 0;
        int badCount = 0;
        for (Iterator<String> lines = TextFiles.decodeLeniently(Files.readAllBytes(path))
                        .lines()
                        .iterator();
                lines.hasNext(); ) {
            lineNumber++;
            if (!read(new StringTokenizer(lines.next())) && badCount++ == 0) firstBadLine = lineNumber;
        }
        if (!symbols.isEmpty() && symbols.stream().allMatch(symbol -> symbol.address == 0)) {
            throw new CaptureException(
                    path,
                    "all its addresses are 0, as the kernel shows them under kptr_restrict. Save it"
                            + " as root, or after `sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`.");
        }
        if (!marks.containsKey("_text") && !marks.containsKey("_stext")) {
            throw new CaptureException(path, "it lists neither _text nor _stext. Give a whole copy of /proc/kallsyms.");
        }
        if (badCount > 0) {
            warnings.accept(Warning.at(
                    Warning.Kind.UNNAMED,
                    path,
                    "line " + firstBadLine,
                    "expected ADDRESS TYPE NAME. Lines skipped: " + badCount + "."));
        }
    }

    private boolean read(StringTokenizer fields) {
        if (!fields.hasMoreTokens()) return true;
        try {
            long address = Long.parseUnsignedLong(fields.nextToken(), 16);
            String type = fields.nextToken();
            String name = fields.nextToken();
            String module = fields.hasMoreTokens() ? fields.nextToken() : CORE;
            if (module.equals(CORE) && MARKS.contains(name)) marks.put(name, address);
            // Half of a new kernel's symbols name the padding before a function, which never runs.
            if (CODE_TYPES.contains(type)
                    && !name.startsWith("$")
                    && !name.startsWith("__pfx_")
                    && !name.startsWith("__cfi_")) {
                symbols.add(new Symbol(address, name, Character.isUpperCase(type.charAt(0)), module));
            }
            return type.length() == 1;
        } catch (NumberFormatException | NoSuchElementException e) {
            return false;
        }
    }

    public Path path() {
        return path;
    }

    /** What the offsets of the kernel's table count from. */
    public long textAddress() {
        return requireNonNull(marks.getOrDefault("_text", marks.get("_stext")));
    }

    public boolean countsFromText() {
        return marks.containsKey("_text");
    }

    public long stextOffset() {
        return marks.getOrDefault("_stext", textAddress()) - textAddress();
    }

    /** Whether this is the kernel's mapping. Its start tells boots apart, and its end the kernels that never move. */
    public boolean spans(long address, long sizeBytes) {
        if (address != textAddress() && address != textAddress() + stextOffset()) return false;
        return Long.compareUnsigned(sizeBytes, MAX_KERNEL_BYTES) > 0
                || !marks.containsKey("_etext")
                || Stream.of("_etext", "_edata").anyMatch(end -> Objects.equals(marks.get(end), address + sizeBytes));
    }

    public String describeText() {
        return "%x-%x".formatted(textAddress(), marks.getOrDefault("_etext", textAddress()));
    }

    /** Named by its content if there is no build id. */
    public NativeTable coreTable(@Nullable String buildId) {
        // With no end listed the file is cut, and nothing says where its last symbol ends.
        long end = marks.getOrDefault(
                "_etext",
                symbols.stream()
                        .filter(symbol -> symbol.module.equals(CORE))
                        .map(Symbol::address)
                        .max(Long::compareUnsigned)
                        .orElse(textAddress()));
        return table(CORE, textAddress(), end - textAddress(), buildId, "kallsyms");
    }

    /** Null if the module was not at that address. Its layout depends on its loading, so no build id names it. */
    public @Nullable NativeTable moduleTable(String mappedPath, long address, long sizeBytes) {
        String name = mappedPath.replaceAll(".*/|\\.ko(\\.\\w+)?$|[\\[\\]]", "").replace('-', '_');
        String module = "[" + name + "]";
        List<Symbol> own =
                symbols.stream().filter(symbol -> symbol.module.equals(module)).toList();
        if (own.stream().noneMatch(symbol -> symbol.address - address >= 0 && symbol.address - address < PAGE_BYTES))
            return null;
        // The size also counts the module's data, and another module's code may lie within it.
        long codeBytes = symbols.stream()
                .filter(symbol -> !symbol.module.equals(module) && symbol.address - address > 0)
                .mapToLong(symbol -> symbol.address - address)
                .reduce(sizeBytes, Math::min);
        return table(module, address, codeBytes, null, name);
    }

    private NativeTable table(String module, long address, long sizeBytes, @Nullable String buildId, String fileName) {
        CodeRanges code = new CodeRanges(List.of(new CodeRanges.Range(address, Math.clamp(sizeBytes, 0, 1 << 30))));
        NativeTableBuilder table = new NativeTableBuilder(code);
        for (Symbol symbol : symbols) {
            if (symbol.module.equals(module)) table.symbols().add(symbol.name, symbol.address, 0, symbol.global);
        }
        ByteString wireTable = table.encode();
        return NativeTable.of(
                NativeTableInfo.newBuilder()
                        .setBuildId(
                                buildId != null
                                        ? buildId
                                        : TableName.of(wireTable).toHex())
                        .setQuality(Quality.ALL_SYMBOLS)
                        .setFileName(fileName),
                wireTable);
    }
}
