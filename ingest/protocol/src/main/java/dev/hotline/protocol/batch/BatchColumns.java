package dev.hotline.protocol.batch;

import com.google.protobuf.ByteString;
import dev.hotline.model.Amount;
import dev.hotline.protocol.wire.BatchHeader;

/** Samples of one event in the encoded columns of a batch, with the parts of the header that go with them. */
public record BatchColumns(Amount amount, long lastNanos, BatchHeader header, ByteString columns) {
    public static final BatchColumns EMPTY =
            new BatchColumns(Amount.ZERO, 0, BatchHeader.getDefaultInstance(), ByteString.EMPTY);
}
