package dev.hotline.perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;

/** Writes a perf.data record by record, as perf_event_open(2) and perf's format notes lay it out. */
final class PerfDataWriter {
    static final long KERNEL = -128;
    static final long USER = -512;
    static final long USER_DEFERRED = -640;
    static final long GUEST_USER = -2560;
    /** IDENTIFIER, IP, TID, TIME, CALLCHAIN and PERIOD. */
    static final long USUAL_FIELDS = (1 << 16) | 0x127;

    static final int CPU_CLOCK = 0;
    static final int PAGE_FAULTS = 2;

    private final List<byte[]> attributes = new ArrayList<>();
    private final Bytes data = new Bytes();
    private final boolean monotonic;

    PerfDataWriter() {
        this(true);
    }

    PerfDataWriter(boolean monotonic) {
        this.monotonic = monotonic;
        event(CPU_CLOCK, USUAL_FIELDS, 0);
    }

    /** Events get the ids 1, 2 and so on. */
    PerfDataWriter event(int softwareConfig, long fields, long readFormat) {
        return event(softwareConfig, fields, readFormat, 1000, 0);
    }

    PerfDataWriter event(int softwareConfig, long fields, long readFormat, long period, long moreFlags) {
        long flags = moreFlags | (1L << 18) | (monotonic ? 1L << 25 : 0);
        attributes.add(new Bytes()
                .u32(1, 112)
                .u64(softwareConfig, period, fields, readFormat, flags)
                .add(new byte[44])
                .u32(1)
                .add(new byte[16])
                .toArray());
        return this;
    }

    PerfDataWriter record(int type, int misc, Bytes body) {
        data.u32(type).number(2, misc, 8 + body.padded().size()).add(body.toArray());
        return this;
    }

    PerfDataWriter raw(byte[] bytes) {
        data.add(bytes);
        return this;
    }

    private PerfDataWriter timed(int type, int misc, long time, int pid, Bytes body) {
        return record(type, misc, body.padded().u32(pid, pid).u64(time, 1));
    }

    PerfDataWriter sample(long time, int pid, long... userStack) {
        return chain(
                time,
                pid,
                2,
                userStack[0],
                LongStream.concat(LongStream.of(USER), Arrays.stream(userStack)).toArray());
    }

    PerfDataWriter chain(long time, int pid, int cpuMode, long address, long... chain) {
        return record(
                9,
                cpuMode,
                new Bytes()
                        .u64(1, address)
                        .u32(pid, pid)
                        .u64(time, 1000, chain.length)
                        .u64(chain));
    }

    PerfDataWriter deferredChain(long time, int pid, long cookie, long... userStack) {
        return timed(22, 2, time, pid, new Bytes().u64(cookie, userStack.length).u64(userStack));
    }

    PerfDataWriter map(long time, int pid, long address, long sizeBytes, long offset, String path) {
        return map(time, pid, address, sizeBytes, offset, path, 0, false);
    }

    PerfDataWriter map(
            long time, int pid, long address, long sizeBytes, long offset, String path, long inode, boolean isShared) {
        return timed(
                10,
                2,
                time,
                pid,
                new Bytes()
                        .u32(pid, pid)
                        .u64(address, sizeBytes, offset, 0, inode, 0)
                        .u32(5, isShared ? 1 : 2)
                        .text(path));
    }

    PerfDataWriter mapKernel(long address, long sizeBytes, long offset) {
        return mapKernel(address, sizeBytes, offset, "[kernel.kallsyms]_text");
    }

    PerfDataWriter mapKernel(long address, long sizeBytes, long offset, String path) {
        return timed(
                1,
                1,
                0,
                -1,
                new Bytes().u32(-1, 0).u64(address, sizeBytes, offset).text(path));
    }

    PerfDataWriter buildId(String id, String path) {
        return record(
                67,
                1,
                new Bytes().u32(-1).add(HexFormat.of().parseHex(id)).u32(0).text(path));
    }

    PerfDataWriter comm(long time, int pid, boolean exec) {
        return timed(3, exec ? 1 << 13 : 0, time, pid, new Bytes().u32(pid, pid).text("name"));
    }

    PerfDataWriter fork(long time, int pid, int tid, int parentPid) {
        return timed(
                7, 0, time, pid, new Bytes().u32(pid, parentPid, tid, parentPid).u64(time));
    }

    PerfDataWriter exit(long time, int pid, int tid) {
        return timed(4, 0, time, pid, new Bytes().u32(pid, 1, tid, 1).u64(time));
    }

    PerfDataWriter finishRound() {
        return record(68, 0, new Bytes());
    }

    byte[] records() {
        return data.toArray();
    }

    byte[] fileForm(boolean finished) {
        int count = attributes.size();
        long attributesAt = 104 + 8L * count;
        Bytes file = new Bytes()
                .add("PERFILE2".getBytes(UTF_8))
                .u64(
                        104,
                        128,
                        attributesAt,
                        128L * count,
                        attributesAt + 128L * count,
                        finished ? data.size() : 0,
                        0,
                        0)
                .u64(finished ? 0 : 0xfc, 0, 0, 0)
                .u64(LongStream.rangeClosed(1, count).toArray());
        for (int i = 0; i < count; i++) file.add(attributes.get(i)).u64(104 + 8L * i, 8);
        return file.add(data.toArray()).toArray();
    }

    byte[] pipeForm() {
        Bytes file = new Bytes().add("PERFILE2".getBytes(UTF_8)).u64(16);
        for (int i = 0; i < attributes.size(); i++)
            file.u32(64).number(2, 0, 128).add(attributes.get(i)).u64(i + 1L);
        return file.add(data.toArray()).toArray();
    }

    Path writeTo(Path folder) throws IOException {
        Files.write(folder.resolve("perf.data"), fileForm(true));
        return folder;
    }
}
