package dev.hotline.runtimes.jitdump;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import dev.hotline.runtimes.v8.LoggedCode;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a load and its rows into code, undoing what is particular to the dump's writer. */
final class JitTables {
    /** The size of the ELF header that perf puts before the code, which some writers add to each row's address. */
    private static final int ELF_64_HEADER_BYTES = 0x40;

    private static final int ELF_32_HEADER_BYTES = 0x34;

    private final JitDumpHeader header;
    private final SourceMaps sourceMaps;
    private final @Nullable Inference inference;
    private final SpiderMonkeyRows spiderMonkey = new SpiderMonkeyRows();
    private int lowestOffset = Integer.MAX_VALUE;
    /** From Node 26, a row has the file that it was inlined from. */
    private boolean filesAreTrue;

    private long tooLargeCount;

    JitTables(JitDumpHeader header, SourceMaps sourceMaps, boolean infers) {
        this.header = header;
        this.sourceMaps = sourceMaps;
        inference = infers && header.isV8() ? new Inference() : null;
    }

    /** Call it with every debug record at hand before asking for code, since they show how their writer writes. */
    void observe(DebugRows rows) {
        for (int offset : rows.offsets) lowestOffset = Math.min(lowestOffset, offset);
        for (int row = 1; row < rows.files.size() && !filesAreTrue; row++) {
            filesAreTrue = !Arrays.equals(rows.files.get(row), rows.files.getFirst());
        }
    }

    /** Call it with every load at hand before asking for code, since inference draws on them all. */
    void observe(String fullName, CodeName name, @Nullable DebugRows rows) {
        if (inference == null) return;
        inference.addStart(name.function());
        if (name.kind() == Kind.BASELINE && rows != null && rows.count() > 0) {
            inference.addBaseline(name.function(), rows, filesOf(fullName, name, rows)[0]);
        }
    }

    /** The time of the code that is asked for next. */
    void compiledAt(long timeNanos) {
        if (!header.claimsTicks()) sourceMaps.compiledAt(timeNanos);
    }

    /** What the writer added to each row's address. No header says so, but if LLVM added it, no row lies below it. */
    int shiftBytes() {
        if (header.isV8()) return header.is32Bit() ? ELF_32_HEADER_BYTES : ELF_64_HEADER_BYTES;
        return lowestOffset >= ELF_64_HEADER_BYTES ? ELF_64_HEADER_BYTES : 0;
    }

    /** {@code neededRows} chooses among rows, by their offsets. */
    Code code(
            String fullName,
            CodeName name,
            @Nullable DebugRows rows,
            @Nullable LoggedCode logged,
            Function<int[], BitSet> neededRows) {
        CommonCode.Named common =
                rows == null && (logged == null || !logged.hasRows()) ? CommonCode.of(fullName) : null;
        if (common != null) return common.withoutLines();
        if (rows != null && !header.isV8() && SpiderMonkeyRows.wrote(name, rows)) {
            // SpiderMonkey never shifts.
            lowestOffset = 0;
            return counted(spiderMonkey.code(name, rows, sourceMaps));
        }
        nameScript(fullName, name, rows, logged);
        // The offsets of V8's baseline code count bytecode, so they say nothing of an address.
        boolean countsBytecode = header.isV8() && name.kind() == Kind.BASELINE;
        StatedRows stated = rows == null || countsBytecode ? null : stated(fullName, name, rows);
        if (stated != null && inference != null && name.isMaglev()) stated.dropMaglevsFalseLines(name.function());
        return code(name, stated, logged, neededRows);
    }

    /** For code that needs no table: learns from it what {@link #code} would, so that the other tables are the same. */
    void passOver(String fullName, CodeName name, @Nullable DebugRows rows, @Nullable LoggedCode logged) {
        if (rows != null && !header.isV8() && SpiderMonkeyRows.wrote(name, rows)) {
            code(fullName, name, rows, logged, _ -> new BitSet());
            return;
        }
        nameScript(fullName, name, rows, logged);
        if (rows != null && inference != null && name.kind() == Kind.OPTIMIZED) stated(fullName, name, rows);
        // A script's map is checked against the time at which its first function was compiled.
        if (CommonCode.of(fullName) == null) sourceMaps.original(name.function());
    }

    private StatedRows stated(String fullName, CodeName name, DebugRows rows) {
        // Only V8 is known to put the column in the discriminator.
        boolean hasColumns = header.isV8() && name.kind() != Kind.WASM;
        StatedRows stated =
                new StatedRows(name.function(), rows, filesOf(fullName, name, rows), hasColumns, shiftBytes());
        if (inference != null && name.kind() == Kind.OPTIMIZED)
            inference.mend(name.function(), stated.positions, filesAreTrue);
        return stated;
    }

    private void nameScript(String fullName, CodeName name, @Nullable DebugRows rows, @Nullable LoggedCode logged) {
        if (logged != null && rows != null && rows.count() > 0 && (name.kind() == Kind.BASELINE || !filesAreTrue))
            logged.nameScriptIfUnnamed(filesOf(fullName, name, rows)[0]);
    }

    Code code(LoggedCode logged) {
        return code(logged.name(), null, logged, offsets -> SampledCode.ALL.neededRows(0, offsets));
    }

    private Code code(
            CodeName name,
            @Nullable StatedRows stated,
            @Nullable LoggedCode logged,
            Function<int[], BitSet> neededRows) {
        TableBuilder table = new TableBuilder(sourceMaps.original(name.function()));
        if (logged != null && logged.hasRows()) {
            logged.forEachRow(
                    neededRows.apply(logged.offsets()),
                    offset -> ofUnloggedFunction(stated == null ? null : stated.at(offset), name.function()),
                    (position, offset) -> table.row(offset, sourceMaps.original(position)));
        } else if (stated != null) {
            stated.addTo(table, neededRows.apply(stated.offsets), sourceMaps);
        }
        return counted(table.build(name.kind(), name.tier()));
    }

    private Code counted(Code code) {
        if (code.tableTooLarge()) tooLargeCount++;
        return code;
    }

    /** The log shows that the row was inlined, so the outer function's name is wrong, and its file may be. */
    private Position ofUnloggedFunction(@Nullable Position stated, SourceFunction outer) {
        if (stated == null) return Position.UNKNOWN;
        return stated.function().equals(outer)
                ? Position.at(
                        SourceFunction.UNKNOWN, filesAreTrue ? stated.file() : null, stated.line(), stated.column())
                : stated;
    }

    private @Nullable String[] filesOf(String fullName, CodeName name, DebugRows rows) {
        if (!header.isV8())
            return rows.files.stream().map(file -> new String(file, UTF_8)).toArray(String[]::new);
        // V8 renamed these two prefixes long before its names began to lag.
        boolean mayLag =
                name.kind() != Kind.WASM && !fullName.startsWith("LazyCompile:") && !fullName.startsWith("Function:");
        return V8Files.of(rows, name.function().file(), mayLag);
    }

    long tooLargeCount() {
        return tooLargeCount;
    }
}
