package dev.hotline.binaries.dwarf;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.binaries.nativetable.SourcePaths;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.protocol.table.TableColumns;
import java.util.Arrays;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** The start of a line table: the constants of its program, and the files that it and the unit's entries name by number. */
final class LineHeader {
    private static final int PATH = 1;
    private static final int DIRECTORY_INDEX = 2;
    private static final int NOT_MADE = -1;

    final int programStart;
    final int programEnd;
    final int instructionBytes;
    final int lineBase;
    final int lineRange;
    final int[] operandCounts;

    private final Unit unit;
    private final int version;
    private final int offsetBytes;
    private final Listing directories;
    private final Listing files;
    private final int[] fileReferences;

    /** Where each directory or file is described. Few are ever used, so they are read on demand. */
    private static final class Listing {
        final IntArrayList starts = new IntArrayList();
        /** In version 5, what each entry holds: (content, form) ... */
        int[] format = {};
    }

    private record Listed(@Nullable String path, long directory) {}

    LineHeader(Unit unit) {
        this.unit = unit;
        Cursor in = new Cursor(unit.file.lines, unit.root.value(Attribute.STMT_LIST));
        long length = in.u32();
        offsetBytes = length == UnitHeader.LONG_FORMAT ? Long.BYTES : Integer.BYTES;
        programEnd = endAfter(length == UnitHeader.LONG_FORMAT ? in.u64() : length, in);
        version = in.u16();
        if (version < 2 || version > 5) throw new DamagedException("its line table has version " + version);
        if (version == 5) in.skip(2);
        programStart = endAfter(in.unsigned(offsetBytes), in);
        instructionBytes = in.u8();
        lineBase = (byte) in.skip(version >= 4 ? 2 : 1).u8();
        lineRange = in.u8();
        operandCounts = new int[in.u8()];
        if (lineRange == 0) throw new DamagedException("its line table has a line range of 0");
        for (int opcode = 1; opcode < operandCounts.length; opcode++) operandCounts[opcode] = in.u8();
        directories = version == 5 ? describedListing(in) : plainListing(in, 0);
        files = version == 5 ? describedListing(in) : plainListing(in, 3);
        fileReferences = new int[files.starts.size()];
        Arrays.fill(fileReferences, NOT_MADE);
    }

    private int endAfter(long sizeBytes, Cursor in) {
        return new Cursor(unit.file.lines, in.at()).skip(sizeBytes).at();
    }

    /** (text, numbers) ... 0 */
    private static Listing plainListing(Cursor in, int numberCount) {
        Listing listing = new Listing();
        for (int start = in.at(); in.u8() != 0; start = in.at()) {
            listing.starts.addInt(start);
            in.skipText();
            for (int i = 0; i < numberCount; i++) in.uleb();
        }
        return listing;
    }

    private Listing describedListing(Cursor in) {
        Listing listing = new Listing();
        listing.format = new int[2 * in.u8()];
        for (int i = 0; i < listing.format.length; i++) listing.format[i] = (int) in.uleb();
        long count = in.uleb();
        if (count < 0 || count > programStart - in.at())
            throw new DamagedException("its line table lists " + count + " files");
        for (long entry = 0; entry < count; entry++) {
            listing.starts.addInt(in.at());
            for (int i = 1; i < listing.format.length; i += 2) Form.read(in, listing.format[i], offsetBytes, version);
        }
        return listing;
    }

    /** A reference to the file's path among the table's strings, or 0. */
    int file(long number, TableColumns columns) {
        long index = indexOf(number);
        if (index < 0 || index >= fileReferences.length) return 0;
        if (fileReferences[(int) index] == NOT_MADE) fileReferences[(int) index] = columns.string(path((int) index));
        return fileReferences[(int) index];
    }

    /** Version 5 numbers files and directories from 0, and the earlier ones from 1. */
    private long indexOf(long number) {
        return version == 5 ? number : number - 1;
    }

    private @Nullable String path(int index) {
        Listed file = read(files, index);
        if (file.path == null) return null;
        // Directory 0 is the unit's own, and the others lie in it.
        String own = version == 5 ? directory(0) : requireNonNullElse(unit.text(unit.root, Attribute.COMP_DIR), "");
        return SourcePaths.join(own, file.directory == 0 ? "" : directory(file.directory), file.path);
    }

    private String directory(long number) {
        long index = indexOf(number);
        if (index < 0 || index >= directories.starts.size()) return "";
        return requireNonNullElse(read(directories, (int) index).path, "");
    }

    private Listed read(Listing listing, int index) {
        Cursor in = new Cursor(unit.file.lines, listing.starts.getInt(index));
        if (version < 5) return new Listed(in.text(), in.uleb());
        String path = null;
        long directory = 0;
        for (int i = 0; i < listing.format.length; i += 2) {
            int form = listing.format[i + 1];
            long value = Form.read(in, form, offsetBytes, version);
            if (listing.format[i] == PATH) path = unit.text(unit.file.lines, form, value);
            if (listing.format[i] == DIRECTORY_INDEX) directory = value;
        }
        return new Listed(path, directory);
    }
}
