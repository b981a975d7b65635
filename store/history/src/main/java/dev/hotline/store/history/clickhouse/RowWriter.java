package dev.hotline.store.history.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Rows in the format RowBinary: numbers are little-endian, and a text or an array has its length before it as a varint. */
final class RowWriter {
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    private ByteBuffer withRoomFor(int moreBytes) {
        if (bytes.remaining() < moreBytes)
            bytes = ByteBuffer.allocate(2 * bytes.position() + moreBytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(bytes.flip());
        return bytes;
    }

    RowWriter int8(int value) {
        withRoomFor(1).put((byte) value);
        return this;
    }

    RowWriter flag(boolean value) {
        return int8(value ? 1 : 0);
    }

    RowWriter int32(int value) {
        withRoomFor(Integer.BYTES).putInt(value);
        return this;
    }

    RowWriter int64(long value) {
        withRoomFor(Long.BYTES).putLong(value);
        return this;
    }

    private void length(int value) {
        for (; value >= 0x80; value >>>= 7) int8(value | 0x80);
        int8(value);
    }

    RowWriter bytes(byte[] value) {
        length(value.length);
        withRoomFor(value.length).put(value);
        return this;
    }

    RowWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    RowWriter int64s(Collection<Long> values) {
        length(values.size());
        values.forEach(this::int64);
        return this;
    }

    RowWriter optionalText(@Nullable String value) {
        return value == null ? flag(true) : flag(false).text(value);
    }

    RowWriter optionalInt32(@Nullable Integer value) {
        return value == null ? flag(true) : flag(false).int32(value);
    }

    RowWriter optionalInt64(@Nullable Long value) {
        return value == null ? flag(true) : flag(false).int64(value);
    }

    int sizeBytes() {
        return bytes.position();
    }

    ByteString toByteString() {
        return ByteString.copyFrom(bytes.duplicate().flip());
    }

    /** It must be sent before the next row is written. */
    @SuppressWarnings("ByteBufferBackingArray") // It is allocated here.
    HttpRequest.BodyPublisher takeAll() {
        int length = bytes.position();
        bytes.clear();
        return HttpRequest.BodyPublishers.ofByteArray(bytes.array(), 0, length);
    }
}
