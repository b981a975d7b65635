package dev.hotline.runtimes.state;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.CodedOutputStream;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.SourceFunction;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes values one after another, in protobuf's encodings and with no tags. {@link StateReader} reads them. */
public final class StateWriter {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final CodedOutputStream out = CodedOutputStream.newInstance(bytes);

    public void numbers(long... numbers) throws IOException {
        for (long number : numbers) out.writeSInt64NoTag(number);
    }

    public void flag(boolean flag) throws IOException {
        out.writeBoolNoTag(flag);
    }

    public void text(String text) throws IOException {
        out.writeStringNoTag(text);
    }

    public void optionalText(@Nullable String text) throws IOException {
        flag(text != null);
        if (text != null) text(text);
    }

    public void function(SourceFunction function) throws IOException {
        optionalText(function.name());
        optionalText(function.file());
        numbers(requireNonNullElse(function.line(), 0), requireNonNullElse(function.column(), 0));
    }

    public void code(Code code) throws IOException {
        out.writeMessageNoTag(code.toWire());
    }

    /** A part that a reader can set aside, or pass over. */
    public void part(StateWriter part) throws IOException {
        out.writeByteArrayNoTag(part.toBytes());
    }

    public byte[] toBytes() throws IOException {
        out.flush();
        return bytes.toByteArray();
    }
}
