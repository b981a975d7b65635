package dev.hotline.binaries.golang;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.nativetable.Steps;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** What an unwinder needs of a Go program's table: where its frame pointer is still the caller's, and where stacks begin. */
public final class GoFrames {
    public enum Frame {
        MADE,
        /** In a function that makes none, or before one has. */
        NOT_MADE,
        /** The function has no caller. */
        OUTERMOST
    }

    private static final int FLAG_TOP_FRAME = 1;
    private static final int FLAG_WRITES_STACK_POINTER = 2;

    private final long textAddress;
    /** With one more, for the last function's end. */
    private final long[] entryOffsets;

    private final int[] framelessBytes;
    private final BitSet outermost = new BitSet();
    /** The symbols that mark where Go's own code ends. With an internal linker, C lies beneath them. */
    private final BitSet markers = new BitSet();

    private GoFrames(long textAddress, FunctionTable table) {
        this.textAddress = textAddress;
        entryOffsets = new long[table.functionCount + 1];
        Arrays.setAll(entryOffsets, table::entryOffset);
        framelessBytes = new int[table.functionCount];
        for (int index = 0; index < table.functionCount; index++) {
            FunctionTable.Function function = table.function(index);
            markers.set(index, function.frameSizes() == 0);
            outermost.set(index, (function.flags() & FLAG_TOP_FRAME) != 0);
            Steps sizes = table.pcValues(function.frameSizes(), (int) (entryOffsets[index + 1] - entryOffsets[index]));
            // The table gives each size plus one.
            if (sizes.valueAt(0) == 1 && (function.flags() & FLAG_WRITES_STACK_POINTER) == 0)
                framelessBytes[index] = sizes.end();
        }
    }

    /** Null for a binary with no Go in it. It throws as {@link GoLines#read} does. */
    public static @Nullable GoFrames of(ElfFile file) {
        ModuleData module = GoLines.isMarkedIn(file) || file.sections().isEmpty() ? ModuleData.find(file) : null;
        return module == null
                ? null
                : new GoFrames(
                        module.textAddress(), new FunctionTable(file.loaded(module.headerAddress(), Long.MAX_VALUE)));
    }

    /** Null if the address is not in Go's code. */
    public @Nullable Frame frameAt(long address) {
        long offset = address - textAddress;
        int found = Arrays.binarySearch(entryOffsets, offset);
        int index = found >= 0 ? found : -found - 2;
        if (index < 0 || index >= framelessBytes.length || markers.get(index)) return null;
        if (outermost.get(index)) return Frame.OUTERMOST;
        return offset - entryOffsets[index] < framelessBytes[index] ? Frame.NOT_MADE : Frame.MADE;
    }
}
