package dev.hotline.binaries.symbols;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.protocol.table.TableName;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Stands in for the build id of what has none of its own. */
public final class ContentId {
    private ContentId() {}

    public static String of(MemorySegment content) {
        ByteString whole = ByteString.EMPTY;
        // A buffer holds less than 2 GiB.
        for (long at = 0; at < content.byteSize(); at += 1 << 30) {
            ByteBuffer part = content.asSlice(at, Math.min(1 << 30, content.byteSize() - at))
                    .asByteBuffer();
            whole = whole.concat(ByteString.copyFromUtf8(
                    TableName.of(UnsafeByteOperations.unsafeWrap(part)).toHex()));
        }
        return TableName.of(whole).toHex();
    }
}
