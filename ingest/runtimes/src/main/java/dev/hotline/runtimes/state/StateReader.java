package dev.hotline.runtimes.state;

import com.google.protobuf.CodedInputStream;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.wire.CodeEvent;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StateWriter} wrote, in the same order. Each method throws if the bytes do not hold its value. */
public final class StateReader {
    private final CodedInputStream in;
    private final int sizeBytes;

    public StateReader(byte[] bytes) {
        in = CodedInputStream.newInstance(bytes);
        sizeBytes = bytes.length;
    }

    public long number() throws IOException {
        return in.readSInt64();
    }

    public int smallNumber() throws IOException {
        return (int) number();
    }

    /** Where the reading of a file goes on. If that is in its hole, other code may since have taken the saved addresses. */
    public long offsetPast(long holeEndBytes) throws IOException {
        long offset = number();
        if (offset < holeEndBytes)
            throw new IOException("it is out of date: it ends at byte " + offset + ", and the hole at " + holeEndBytes);
        return offset;
    }

    /** How many items follow. Each takes a byte at least, so a false count cannot exhaust the heap. */
    public int count() throws IOException {
        long count = number();
        if (count < 0 || count > sizeBytes - in.getTotalBytesRead())
            throw new IOException("a count of " + count + " is impossible");
        return (int) count;
    }

    public boolean flag() throws IOException {
        return in.readBool();
    }

    public String text() throws IOException {
        return in.readString();
    }

    public @Nullable String optionalText() throws IOException {
        return flag() ? text() : null;
    }

    public SourceFunction function() throws IOException {
        return new SourceFunction(optionalText(), optionalText(), smallNumber(), smallNumber());
    }

    public Code code() throws IOException {
        return Code.ofWire(CodeEvent.Load.parseFrom(in.readBytes()));
    }

    public StateReader part() throws IOException {
        return new StateReader(in.readByteArray());
    }
}
