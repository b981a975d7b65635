package dev.hotline.protocol.topics;

import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A header on the first record and on the last that a flush has in {@code hotline.lines}, and in {@code hotline.stacks}.
 * Kafka tells a reader neither where a transaction ends nor which records of two topics are of the same one.
 *
 * @param number the offset of {@code hotline.samples} that the flush has counted up to
 * @param hasPeer whether the other topic has a part of it, in the partition of the same number
 */
public record FlushEdge(long number, boolean hasPeer) {
    private static final String FIRST = "flush-first";
    private static final String LAST = "flush-last";
    private static final int SIZE_BYTES = Long.BYTES + 1;

    /** For the record at that place among the topic's {@code count}. */
    @SuppressWarnings("ByteBufferBackingArray") // It is allocated here.
    public ProducerRecord<byte[], byte[]> mark(ProducerRecord<byte[], byte[]> record, int place, int count) {
        if (place == 0)
            record.headers()
                    .add(
                            FIRST,
                            ByteBuffer.allocate(SIZE_BYTES)
                                    .putLong(number)
                                    .put((byte) (hasPeer ? 1 : 0))
                                    .array());
        if (place == count - 1) record.headers().add(LAST, new byte[0]);
        return record;
    }

    /** Null unless the record is a first one. */
    public static @Nullable FlushEdge startedBy(ConsumerRecord<?, ?> record) {
        Header header = record.headers().lastHeader(FIRST);
        byte[] value = header == null ? null : header.value();
        return value == null || value.length < SIZE_BYTES
                ? null
                : new FlushEdge(ByteBuffer.wrap(value).getLong(), value[Long.BYTES] != 0);
    }

    public static boolean isEndedBy(ConsumerRecord<?, ?> record) {
        return record.headers().lastHeader(LAST) != null;
    }
}
