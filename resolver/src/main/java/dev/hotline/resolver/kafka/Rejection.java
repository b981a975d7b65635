package dev.hotline.resolver.kafka;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Limits;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A record that could not be used, and why. */
record Rejection(ConsumerRecord<byte[], byte[]> record, String reason) {
    /** In Base64 this still fits a record of the default size. */
    private static final int MAX_KEPT_BYTES = 700_000;

    private static final JsonFactory JSON = new JsonFactory();

    /** As {@code hotline.rejected} holds it. */
    byte[] toJson() {
        byte[] value = OwnedPartition.valueOf(record);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeNumberField("format", Limits.FORMAT);
            json.writeStringField("topic", record.topic());
            json.writeNumberField("partition", record.partition());
            json.writeNumberField("offset", record.offset());
            json.writeStringField(
                    "time", Instant.ofEpochMilli(record.timestamp()).toString());
            Epoch epoch = epochIn(value);
            writeName(json, "service", epoch.getService());
            writeName(json, "host", Labels.fromWire(epoch.getLabelsList()).getOrDefault("host", ""));
            json.writeStringField("reason", reason);
            json.writeNumberField("size_bytes", value.length);
            json.writeFieldName("value_base64");
            json.writeBinary(value, 0, Math.min(value.length, MAX_KEPT_BYTES));
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Whose it is, if that much of it can be read. */
    private Epoch epochIn(byte[] value) {
        if (value.length > Limits.MAX_READ_RECORD_BYTES) return Epoch.getDefaultInstance();
        try {
            return record.topic().endsWith(".code")
                    ? CodeRecord.parseFrom(value).getEpoch()
                    : SampleBatch.parseFrom(value).getHeader().getEpoch();
        } catch (InvalidProtocolBufferException _) {
            return Epoch.getDefaultInstance();
        }
    }

    private static void writeName(JsonGenerator json, String field, String name) throws IOException {
        if (!name.isEmpty()) json.writeStringField(field, Labels.clip(name));
    }

    String describe() {
        return "rejected " + record.topic() + " partition " + record.partition() + " offset " + record.offset() + ": "
                + reason;
    }
}
