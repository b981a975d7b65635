package dev.hotline.perf;

import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a jitdump record by record, as its specification lays it out, with its writers' faults on request. */
final class JitDumpWriter {
    /** The offset is written as it is given, so it includes any shift. */
    record Row(int offset, int line, int column, String file) {}

    private final Bytes file = new Bytes();

    JitDumpWriter(int version, int machine, long padding, long flags) {
        // V8 and CPython put wall-clock microseconds in the header.
        file.u32(0x4A695444, version, 40, machine, padding, 1).u64(1_700_000_000_000_000L, flags);
    }

    static JitDumpWriter v8() {
        return new JitDumpWriter(1, 62, 0xDEADBEEFL, 0);
    }

    static JitDumpWriter plain() {
        return new JitDumpWriter(1, 62, 0, 0);
    }

    JitDumpWriter record(int type, long time, Bytes body, int sizeErrorBytes) {
        file.u32(type, 16L + body.size() + sizeErrorBytes).u64(time).add(body.toArray());
        return this;
    }

    JitDumpWriter load(long time, long address, int sizeBytes, String name) {
        return loadBy(1, time, address, sizeBytes, name);
    }

    /** The header's pid is 1, so any other is that of a forked process. */
    JitDumpWriter loadBy(int pid, long time, long address, int sizeBytes, String name) {
        return record(
                0,
                time,
                new Bytes()
                        .u32(pid, pid)
                        .u64(address, address, sizeBytes, 0)
                        .text(name)
                        .add(new byte[sizeBytes]),
                0);
    }

    JitDumpWriter move(long time, long from, long to, int sizeBytes) {
        return record(1, time, new Bytes().u32(1, 1).u64(to, from, to, sizeBytes, 0), 0);
    }

    JitDumpWriter rows(long time, long address, Row... rows) {
        return record(2, time, body(address, rows, 0).padded(), 0);
    }

    /** As Node 26 writes them: each name one row late, under the size that the right names would take. */
    JitDumpWriter laggingRows(long time, long address, Row... rows) {
        int rightBytes = body(address, rows, 0).size();
        Bytes written = body(address, rows, 1);
        int sizeErrorBytes = rightBytes - written.size();
        return record(2, time, written.add(new byte[-rightBytes & 7]), sizeErrorBytes);
    }

    private static Bytes body(long address, Row[] rows, int lag) {
        Bytes body = new Bytes().u64(address, rows.length);
        for (int i = 0; i < rows.length; i++) {
            body.u64(address + rows[i].offset).u32(rows[i].line, rows[i].column).text(rows[Math.max(0, i - lag)].file);
        }
        return body;
    }

    byte[] bytes() {
        return file.toArray();
    }

    void writeTo(Path folder, int pid) throws IOException {
        Files.write(folder.resolve("jit-" + pid + ".dump"), bytes());
    }
}
