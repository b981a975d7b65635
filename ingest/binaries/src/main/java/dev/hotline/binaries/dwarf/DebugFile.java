package dev.hotline.binaries.dwarf;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.files.bytes.DamagedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One file's DWARF sections, unpacked, and its units. */
final class DebugFile {
    final byte[] info;
    final byte[] abbreviations;
    final byte[] lines;
    final byte[] strings;
    final byte[] lineStrings;
    final byte[] stringOffsets;
    final byte[] addresses;
    final byte[] ranges;
    final byte[] rangeLists;
    /** dwz's file, if there is one and it was found. */
    final @Nullable DebugFile shared;

    final NavigableMap<Integer, UnitHeader> headers = new TreeMap<>();
    /** The offsets at which a unit should have started, and none did. */
    final List<Integer> lostUnits = new ArrayList<>();

    private final Map<Integer, Unit> units = new HashMap<>();
    private final Map<List<Long>, Abbreviations> abbreviationTables = new HashMap<>();

    DebugFile(ElfFile file, @Nullable DebugFile shared) {
        this.shared = shared;
        info = file.read(file.section(".debug_info"));
        abbreviations = file.read(file.section(".debug_abbrev"));
        lines = file.read(file.section(".debug_line"));
        strings = file.read(file.section(".debug_str"));
        lineStrings = file.read(file.section(".debug_line_str"));
        stringOffsets = file.read(file.section(".debug_str_offsets"));
        addresses = file.read(file.section(".debug_addr"));
        ranges = file.read(file.section(".debug_ranges"));
        rangeLists = file.read(file.section(".debug_rnglists"));
        for (int start = 0; start < info.length; ) {
            UnitHeader header = UnitHeader.read(this, start);
            if (header != null) headers.put(start, header);
            start = header != null ? header.end() : skipDamage(start);
        }
    }

    /** The fault may be the length of the unit before, so the search for the next starts inside that one. */
    private int skipDamage(int expectedStart) {
        int next = headers.isEmpty()
                ? expectedStart + 1
                : headers.lastEntry().getValue().firstEntry();
        if (!lostUnits.isEmpty()) next = Math.max(next, lostUnits.getLast() + 1);
        while (next < info.length && !startsUnits(next)) next++;
        lostUnits.add(next < expectedStart ? headers.pollLastEntry().getKey() : expectedStart);
        return next;
    }

    private boolean startsUnits(int start) {
        UnitHeader header = UnitHeader.read(this, start);
        return header != null && (header.end() == info.length || UnitHeader.read(this, header.end()) != null);
    }

    Unit unitHolding(long offset) {
        Map.Entry<Integer, UnitHeader> header = headers.floorEntry((int) offset);
        if (header == null || offset < 0 || offset >= header.getValue().end()) {
            throw new DamagedException("it refers to offset " + offset + ", which is in no unit");
        }
        return units.computeIfAbsent(header.getKey(), _ -> new Unit(this, header.getValue()));
    }

    Abbreviations abbreviationsOf(UnitHeader unit) {
        return abbreviationTables.computeIfAbsent(
                List.of(unit.abbreviationsOffset(), (long) unit.offsetBytes(), (long) unit.version()),
                _ -> new Abbreviations(abbreviations, unit));
    }
}
