package dev.hotline.perf.records;

import dev.hotline.protocol.code.MappedModule;

/** Something that happened to a process, or to the kernel, in a recording. */
public sealed interface ProcessChange {
    /** The pid of the kernel's mappings, and of a sample whose process is not known. */
    int NO_PID = -1;

    long timeNanos();

    int pid();

    /**
     * Executable memory.
     *
     * @param inode 0 unless the record has it
     * @param isShared whether a forked child sees what is written there later, as in PHP's JIT buffer
     */
    record Mapping(
            long timeNanos,
            int pid,
            long address,
            long sizeBytes,
            MappedModule module,
            long moduleOffset,
            long inode,
            boolean isShared)
            implements ProcessChange {
        /** Private memory. */
        public Mapping(
                long timeNanos,
                int pid,
                long address,
                long sizeBytes,
                MappedModule module,
                long moduleOffset,
                long inode) {
            this(timeNanos, pid, address, sizeBytes, module, moduleOffset, inode, false);
        }

        public long lastAddress() {
            return address + sizeBytes - 1;
        }

        /** Whether only a runtime's file could name its code. That is also so for .NET's precompiled code. */
        public boolean mayHoldGeneratedCode() {
            String path = module.path();
            return path == null || path.endsWith(".dll");
        }

        public boolean isKernelItself() {
            return ProcessRecords.KERNEL.equals(module.path());
        }

        /** The same memory, better known. */
        public Mapping of(MappedModule known, long knownOffset) {
            return new Mapping(timeNanos, pid, address, sizeBytes, known, knownOffset, inode, isShared);
        }
    }

    /** A runtime, or the HotSpot agent, maps its dump for this reason alone: so that the recording names the file. */
    record JitDumpOpened(long timeNanos, int pid, String recordedPath, long inode, long address)
            implements ProcessChange {
        /** Whether one process has it from the other by a fork, or both from a third. Two containers may repeat an inode. */
        public boolean isSameMappingAs(JitDumpOpened other) {
            return inode != 0
                    && inode == other.inode
                    && address == other.address
                    && recordedPath.equals(other.recordedPath);
        }
    }

    /** A new process, which starts with a copy of its parent's code. */
    record Fork(long timeNanos, int pid, int parentPid) implements ProcessChange {}

    record Exec(long timeNanos, int pid, String command) implements ProcessChange {}

    record Rename(long timeNanos, int pid, String command) implements ProcessChange {}

    record ThreadName(long timeNanos, int pid, int threadId, String name) implements ProcessChange {}

    /** A new thread, which has the name of the one that started it. */
    record ThreadStart(long timeNanos, int pid, int threadId, int parentThreadId) implements ProcessChange {}

    /** Of one thread. Others may run on. */
    record Exit(long timeNanos, int pid) implements ProcessChange {}
}
