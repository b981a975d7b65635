package dev.hotline.binaries.dwarf;

import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;

/** The addresses that an entry covers. */
final class Ranges {
    interface Sink {
        void add(long startAddress, long endAddress);
    }

    private static final int END_OF_LIST = 0;
    private static final int BASE_INDEX = 1;
    private static final int INDEX_INDEX = 2;
    private static final int INDEX_LENGTH = 3;
    private static final int OFFSET_PAIR = 4;
    private static final int BASE = 5;
    private static final int START_END = 6;
    private static final int START_LENGTH = 7;
    private static final long NEW_BASE = -1;

    private Ranges() {}

    static void read(Unit unit, Entry entry, Sink sink) {
        if (entry.has(Attribute.RANGES)) {
            long base = unit.address(unit.root, Attribute.LOW_PC);
            if (unit.header.version() < 5)
                readPairs(new Cursor(unit.file.ranges, entry.value(Attribute.RANGES)), base, sink);
            else readList(unit, new Cursor(unit.file.rangeLists, listOffset(unit, entry)), base, sink);
        } else if (entry.has(Attribute.LOW_PC) && entry.has(Attribute.HIGH_PC)) {
            long start = unit.address(entry, Attribute.LOW_PC);
            boolean isAddress = Form.isAddress(entry.form(Attribute.HIGH_PC));
            sink.add(
                    start, isAddress ? unit.address(entry, Attribute.HIGH_PC) : start + entry.value(Attribute.HIGH_PC));
        }
    }

    private static long listOffset(Unit unit, Entry entry) {
        long value = entry.value(Attribute.RANGES);
        if (entry.form(Attribute.RANGES) != Form.RNGLISTX) return value;
        long table = unit.root.value(Attribute.RNGLISTS_BASE);
        int offsetBytes = unit.header.offsetBytes();
        return table + new Cursor(unit.file.rangeLists, table + value * offsetBytes).unsigned(offsetBytes);
    }

    private static void readPairs(Cursor in, long unitBase, Sink sink) {
        long base = unitBase;
        boolean dropped = false;
        for (long start = in.u64(), end = in.u64(); start != 0 || end != 0; start = in.u64(), end = in.u64()) {
            if (start == NEW_BASE) {
                base = end;
                // A compiler also sets a base of 0 to say that whole addresses follow, so that one is no sign.
                dropped = base != 0 && isTombstone(base);
            } else if (!dropped) {
                sink.add(base + start, base + end);
            }
        }
    }

    private static void readList(Unit unit, Cursor in, long unitBase, Sink sink) {
        long base = unitBase;
        boolean dropped = false;
        for (int kind = in.u8(); kind != END_OF_LIST; kind = in.u8()) {
            switch (kind) {
                case BASE, BASE_INDEX -> {
                    base = kind == BASE ? in.u64() : unit.indexedAddress(in.uleb());
                    dropped = isTombstone(base);
                }
                case OFFSET_PAIR -> {
                    long start = base + in.uleb();
                    long end = base + in.uleb();
                    if (!dropped) sink.add(start, end);
                }
                case START_END -> sink.add(in.u64(), in.u64());
                case INDEX_INDEX -> sink.add(unit.indexedAddress(in.uleb()), unit.indexedAddress(in.uleb()));
                case START_LENGTH, INDEX_LENGTH -> {
                    long start = kind == START_LENGTH ? in.u64() : unit.indexedAddress(in.uleb());
                    sink.add(start, start + in.uleb());
                }
                default -> throw new DamagedException("a range list has an entry of the unknown kind " + kind);
            }
        }
    }

    /** What linkers write for the address of code that they dropped. An offset from it could land in real code. */
    private static boolean isTombstone(long address) {
        return address >= -2 && address <= 1;
    }
}
