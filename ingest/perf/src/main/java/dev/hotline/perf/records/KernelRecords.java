package dev.hotline.perf.records;

import java.util.Arrays;

/** The records of the kernel's own mappings. The kernel writes none, so they are made as perf makes them. */
public final class KernelRecords {
    private static final int MISC_KERNEL = 1;
    private static final int BUILD_ID_BYTES = 20;

    private KernelRecords() {}

    /** It runs to the end of memory, since finding the end of the kernel's text would take a reading of all its symbols. */
    public static byte[] ofKernel(long address, String firstSymbol, byte[] buildId) {
        return mapping(address, ~address, address, ProcessRecords.KERNEL + firstSymbol, buildId);
    }

    public static byte[] ofModule(long address, long sizeBytes, String name) {
        return mapping(address, sizeBytes, 0, "[" + name + "]", new byte[0]);
    }

    private static byte[] mapping(long address, long sizeBytes, long offset, String path, byte[] buildId) {
        return new RecordBuilder(
                        RecordType.MMAP2, MISC_KERNEL | (buildId.length == 0 ? 0 : ProcessRecords.MISC_HAS_BUILD_ID))
                .ints(ProcessChange.NO_PID, 0)
                .longs(address, sizeBytes, offset)
                .ints(Math.min(buildId.length, BUILD_ID_BYTES))
                .bytes(Arrays.copyOf(buildId, BUILD_ID_BYTES))
                .ints(0, 0)
                .text(path)
                .longs(0, 0)
                .build();
    }
}
