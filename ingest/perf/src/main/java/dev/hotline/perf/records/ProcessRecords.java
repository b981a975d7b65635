package dev.hotline.perf.records;

import dev.hotline.files.bytes.FileWindow;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records about processes. Each has its pid at byte 8.
 *
 * <pre>
 *  8     12     16        24     32       40                                    72
 *  +-----+------+---------+------+--------+-------------------------------------+------+
 *  | pid | tid  | address | size | offset | MMAP: path                                 |
 *  | pid | tid  | address | size | offset | MMAP2: device or build id, and flags| path |
 *  | pid | tid  | COMM: name                                                           |
 *  | pid | ppid | FORK and EXIT: tid, ptid, time                                       |
 *  +-----+------+----------------------------------------------------------------------+
 * </pre>
 */
public final class ProcessRecords {
    static final String KERNEL = "[kernel.kallsyms]";

    /** One bit with a meaning for each type: not executable, an exec, and a fork that perf made up. */
    private static final int MISC_BIT_13 = 1 << 13;

    static final int MISC_HAS_BUILD_ID = 1 << 14;
    private static final int MAP_SHARED = 1;
    public static final String MEMFD = "/memfd:";
    private static final Pattern JIT_DUMP = Pattern.compile(".*/(jit|jvm)-\\d+(-\\d+)?\\.dump( \\(deleted\\))?");
    /** JITs also map their code from memory that has a name. */
    private static final Pattern ANONYMOUS =
            Pattern.compile("|//anon.*|\\[(anon|heap|stack).*|/dev/zero.*|/anon_hugepage.*|/SYSV.*");

    private ProcessRecords() {}

    /** Returns null for a record that changes nothing that matters here. */
    static @Nullable ProcessChange read(ByteBuffer record, long timeNanos) {
        int pid = record.getInt(8);
        boolean bit13 = (RecordType.misc(record) & MISC_BIT_13) != 0;
        return switch (RecordType.of(record)) {
            case RecordType.COMM -> {
                String command = FileWindow.textAt(record, 16);
                if (bit13) yield new ProcessChange.Exec(timeNanos, pid, command);
                yield pid == record.getInt(12)
                        ? new ProcessChange.Rename(timeNanos, pid, command)
                        : new ProcessChange.ThreadName(timeNanos, pid, record.getInt(12), command);
            }
            case RecordType.FORK -> {
                // perf lists the mappings and the threads of a process that it found running.
                if (bit13 || timeNanos == 0) yield null;
                int parentPid = record.getInt(12);
                yield pid == parentPid
                        ? new ProcessChange.ThreadStart(timeNanos, pid, record.getInt(16), record.getInt(20))
                        : new ProcessChange.Fork(timeNanos, pid, parentPid);
            }
            case RecordType.EXIT -> new ProcessChange.Exit(timeNanos, pid);
            default -> mapping(record, timeNanos, pid, bit13);
        };
    }

    static String pathOf(ByteBuffer mapping) {
        return FileWindow.textAt(mapping, RecordType.of(mapping) == RecordType.MMAP2 ? 72 : 40);
    }

    private static @Nullable ProcessChange mapping(ByteBuffer record, long timeNanos, int pid, boolean isData) {
        boolean isSecondForm = RecordType.of(record) == RecordType.MMAP2;
        String path = pathOf(record);
        String buildId = isSecondForm && (RecordType.misc(record) & MISC_HAS_BUILD_ID) != 0 && record.get(40) > 0
                ? Features.buildId(record, 44, record.get(40))
                : null;
        long address = record.getLong(16);
        long sizeBytes = record.getLong(24);
        long offset = record.getLong(32);
        CpuMode mode = CpuMode.ofMisc(RecordType.misc(record));
        if (sizeBytes == 0 || mode == CpuMode.FOREIGN) return null;
        long lastAddress = Long.compareUnsigned(address + sizeBytes - 1, address) < 0 ? -1 : address + sizeBytes - 1;
        if (mode == CpuMode.KERNEL) return kernelMapping(timeNanos, address, lastAddress, offset, path, buildId);
        long inode = isSecondForm && (RecordType.misc(record) & MISC_HAS_BUILD_ID) == 0 ? record.getLong(48) : 0;
        if (isData && !JIT_DUMP.matcher(path).matches()) return null;
        long start = mode.place(address);
        long placedBytes = (address < 0 == lastAddress < 0 ? mode.place(lastAddress) : Long.MAX_VALUE) - start + 1;
        boolean isShared = isSecondForm && (record.getInt(68) & MAP_SHARED) != 0;
        return userMapping(timeNanos, pid, start, placedBytes, offset, path, buildId, inode, isShared);
    }

    /** The same for a line of {@code /proc/PID/maps}. */
    public static ProcessChange userMapping(
            long timeNanos,
            int pid,
            long address,
            long sizeBytes,
            long offset,
            String path,
            @Nullable String buildId,
            long inode,
            boolean isShared) {
        if (JIT_DUMP.matcher(path).matches())
            return new ProcessChange.JitDumpOpened(timeNanos, pid, path.replace(" (deleted)", ""), inode, address);
        // A JIT shares its memfd with a writable view of it, while the loader maps a library's privately.
        boolean isJitsMemfd = path.startsWith(MEMFD) && buildId == null && (isShared || inode == 0);
        MappedModule module = isJitsMemfd || ANONYMOUS.matcher(path).matches()
                ? MappedModule.ANONYMOUS
                : new MappedModule(path, buildId, Kind.NATIVE, /* fileOffsets= */ true);
        return new ProcessChange.Mapping(timeNanos, pid, address, sizeBytes, module, offset, inode, isShared);
    }

    /** The kernel's own mapping has its true start in the offset field, and in old files a range that covers everything. */
    private static ProcessChange kernelMapping(
            long timeNanos, long address, long lastAddress, long offset, String path, @Nullable String buildId) {
        boolean isKernelItself = path.startsWith(KERNEL);
        boolean offsetIsStart = isKernelItself
                && Long.compareUnsigned(offset, address) >= 0
                && Long.compareUnsigned(offset, lastAddress) <= 0;
        long start = CpuMode.KERNEL.place(offsetIsStart ? offset : address);
        long last = Math.max(start, CpuMode.KERNEL.place(lastAddress));
        MappedModule module = new MappedModule(isKernelItself ? KERNEL : path, buildId, Kind.KERNEL);
        return new ProcessChange.Mapping(timeNanos, ProcessChange.NO_PID, start, last - start + 1, module, 0, 0);
    }
}
