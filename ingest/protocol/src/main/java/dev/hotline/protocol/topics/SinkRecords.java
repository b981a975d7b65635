package dev.hotline.protocol.topics;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.CountSink;
import dev.hotline.protocol.lines.LineRowJson;
import dev.hotline.protocol.stacks.StackTreeRecord;
import dev.hotline.protocol.wire.MethodProfile;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the records of {@code hotline.lines}, {@code hotline.stacks} and {@code hotline.vm-profiles}. */
public final class SinkRecords {
    private SinkRecords() {}

    /** A bad record gives the sink nothing. */
    public static void read(Topic topic, byte @Nullable [] record, CountSink sink) throws BadRecordException {
        byte[] value = Objects.requireNonNullElse(record, new byte[0]);
        if (topic == Topic.LINES) {
            sink.line(LineRowJson.read(value));
        } else if (topic == Topic.VM_PROFILES) {
            sink.vmProfile(readMethod(value));
        } else {
            new StackTreeRecord(value).writeTo(sink);
        }
    }

    private static MethodProfile readMethod(byte[] value) throws BadRecordException {
        try {
            MethodProfile method = MethodProfile.parseFrom(value);
            BadRecordException.checkFormat(method.getFormat());
            return method;
        } catch (InvalidProtocolBufferException e) {
            throw new BadRecordException("it is no method's profile: " + e.getMessage());
        }
    }
}
