package dev.hotline.binaries.golang;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/**
 * Each function's list of the calls that were inlined into it.
 *
 * <pre>
 *  from 1.20:  u32, u32 name, u32 callOffset, u32 startLine
 *  before:     u32, u32, u32, u32 name, u32 callOffset
 * </pre>
 */
final class CallTrees {
    /** {@code callOffset} is that of an instruction, in the outer function, whose position is the call's. */
    record Call(long name, int callOffset, int startLine) {}

    private static final int CHECKED_FUNCTIONS = 64;

    private final FunctionTable table;
    private final MemorySegment funcData;

    private CallTrees(FunctionTable table, MemorySegment funcData) {
        this.table = table;
        this.funcData = funcData;
    }

    static CallTrees find(ElfFile file, ModuleData module, FunctionTable table) {
        for (long address : module.funcDataCandidates()) {
            CallTrees trees = new CallTrees(table, file.loadedFrom(address));
            if (trees.makesSense()) return trees;
        }
        throw new DamagedException("its inlined calls cannot be found");
    }

    /** Some releases give the first call no name, so zeros are no proof. One damaged function is no disproof. */
    private boolean makesSense() {
        int checked = 0;
        int sensible = 0;
        for (int index = 0; index < table.functionCount && checked < CHECKED_FUNCTIONS; index++) {
            try {
                FunctionTable.Function function = table.function(index);
                if (function.callTree() == FunctionTable.ABSENT) continue;
                Call call = call(function, 0);
                long functionBytes = table.entryOffset(index + 1) - function.entryOffset();
                if (call.name > 0 && table.startsName(call.name) && call.callOffset < functionBytes) sensible++;
                checked++;
            } catch (DamagedException | IndexOutOfBoundsException senseless) {
                checked++;
            }
        }
        return 4 * sensible >= 3 * checked;
    }

    Call call(FunctionTable.Function function, int index) {
        int callBytes = table.hasStartLines ? 16 : 20;
        Cursor in = new Cursor(
                funcData.asSlice(function.callTree() + (long) index * callBytes, callBytes)
                        .toArray(ValueLayout.JAVA_BYTE),
                table.hasStartLines ? 4 : 12);
        return new Call(in.u32(), Objects.checkIndex(in.i32(), Integer.MAX_VALUE), table.hasStartLines ? in.i32() : 0);
    }
}
