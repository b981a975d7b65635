package dev.hotline.binaries.elf;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.table.TableName;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The {@code htlhash} by which OpenTelemetry's eBPF profiler names a file: a hash of its head, its tail and its length. */
final class OtelFileId {
    private static final int END_BYTES = 4096;

    private OtelFileId() {}

    static String of(MemorySegment content) {
        long endBytes = Math.min(END_BYTES, content.byteSize());
        ByteBuffer hashed = ByteBuffer.allocate(2 * END_BYTES + Long.BYTES)
                .put(content.asSlice(0, endBytes).asByteBuffer())
                .put(content.asSlice(content.byteSize() - endBytes).asByteBuffer())
                .putLong(content.byteSize());
        return TableName.of(ByteString.copyFrom(hashed.flip())).toHex();
    }
}
