package dev.hotline.binaries.elf;

import dev.hotline.files.bytes.Cursor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What the loader reads, which is there even in a file that has lost its section headers. */
public final class DynamicTable {
    /** (u64 address, u32 type, u32 symbol, i64 addend) */
    public record Relocation(long address, int type, int symbol, long addend) {
        private static final int X86_64_RELATIVE = 8;
        private static final int AARCH64_RELATIVE = 1027;

        /** Whether the word at the address becomes the addend, moved with the file. */
        public boolean isRelative() {
            return type == X86_64_RELATIVE || type == AARCH64_RELATIVE;
        }
    }

    private static final long PLT_RELOCATIONS_BYTES = 2;
    private static final long HASH = 4;
    private static final long STRINGS = 5;
    private static final long SYMBOLS = 6;
    private static final long RELOCATIONS = 7;
    private static final long RELOCATIONS_BYTES = 8;
    private static final long STRINGS_BYTES = 10;
    private static final long PLT_RELOCATIONS = 23;
    private static final long GNU_HASH = 0x6FFFFEF5;
    private static final int RELOCATION_BYTES = 24;
    private static final int MAX_HASH_BYTES = 64 << 20;

    private final ElfFile file;
    private final Map<Long, Long> values = new HashMap<>();

    public DynamicTable(ElfFile file) {
        this.file = file;
        for (Segment segment : file.segments()) {
            if (segment.type() != Segment.DYNAMIC) continue;
            byte[] table = file.loaded(segment.address(), segment.fileBytes());
            for (Cursor in = new Cursor(table, 0); table.length - in.at() >= 2 * Long.BYTES; ) {
                values.putIfAbsent(in.u64(), in.u64());
            }
        }
    }

    private byte[] table(long addressTag, long sizeBytes) {
        Long address = values.get(addressTag);
        return address == null ? new byte[0] : file.loaded(address, sizeBytes);
    }

    byte[] strings() {
        return table(STRINGS, values.getOrDefault(STRINGS_BYTES, 0L));
    }

    byte[] symbols() {
        return table(SYMBOLS, symbolCount() * SymbolTable.SYMBOL_BYTES);
    }

    /** Only the hash tables tell. In GNU's, the last symbol ends the chain of the last bucket. */
    private long symbolCount() {
        if (values.containsKey(HASH)) return new Cursor(table(HASH, 8), 4).u32();
        if (!values.containsKey(GNU_HASH)) return 0;
        Cursor in = new Cursor(table(GNU_HASH, MAX_HASH_BYTES), 0);
        long bucketCount = in.u32();
        long firstHashed = in.u32();
        in.skip(in.u32() * Long.BYTES + Integer.BYTES);
        long last = 0;
        for (long bucket = 0; bucket < bucketCount; bucket++) last = Math.max(last, in.u32());
        if (last < firstHashed) return firstHashed;
        in.skip((last - firstHashed) * Integer.BYTES);
        while ((in.i32() & 1) == 0) last++;
        return last + 1;
    }

    public void forEachRelocation(Consumer<Relocation> action) {
        for (byte[] table : List.of(
                table(RELOCATIONS, values.getOrDefault(RELOCATIONS_BYTES, 0L)),
                table(PLT_RELOCATIONS, values.getOrDefault(PLT_RELOCATIONS_BYTES, 0L)))) {
            for (Cursor in = new Cursor(table, 0); table.length - in.at() >= RELOCATION_BYTES; ) {
                action.accept(new Relocation(in.u64(), in.i32(), in.i32(), in.u64()));
            }
        }
    }
}
