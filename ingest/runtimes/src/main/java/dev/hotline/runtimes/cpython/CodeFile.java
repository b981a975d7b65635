package dev.hotline.runtimes.cpython;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.runtimes.CodeEntry;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A capture's Python code: a {@code CodeRecord} with one load for each entry, each after its length as a varint. */
public final class CodeFile {
    public static final String NAME = "python.code";

    private final NavigableMap<Long, CodeEntry> entries = new TreeMap<>();

    private CodeFile() {}

    public static void append(CodeEntry entry, OutputStream out) throws IOException {
        CodeRecord.newBuilder()
                .setFormat(Limits.FORMAT)
                .addEvents(CodeEvent.newBuilder()
                        .setAddress(entry.address)
                        .setSizeBytes(entry.sizeBytes)
                        .setLoad(entry.code().toWire()))
                .build()
                .writeDelimitedTo(out);
    }

    /** It keeps what comes before any damage. */
    public static CodeFile read(Path path, Consumer<Warning> warnings) throws IOException {
        CodeFile file = new CodeFile();
        long fileOffset = 0;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(path))) {
            for (CodeRecord record; (record = CodeRecord.parseDelimitedFrom(in)) != null; ) {
                file.add(record);
                int sizeBytes = record.getSerializedSize();
                fileOffset += CodedOutputStream.computeUInt32SizeNoTag(sizeBytes) + sizeBytes;
            }
        } catch (InvalidProtocolBufferException e) {
            warnings.accept(Warning.damageAt(
                    path,
                    fileOffset,
                    "the Python code from here on cannot be read, and has no names: " + e.getMessage()));
        }
        return file;
    }

    private void add(CodeRecord record) throws InvalidProtocolBufferException {
        if (record.getFormat() != Limits.FORMAT)
            throw new InvalidProtocolBufferException(
                    "a record has format " + record.getFormat() + ", and this release reads " + Limits.FORMAT + ".");
        for (CodeEvent event : record.getEventsList()) {
            long sizeBytes = event.getSizeBytes();
            if (event.getAddress() >>> 60 != 1 || sizeBytes <= 0 || sizeBytes > Integer.MAX_VALUE)
                throw new InvalidProtocolBufferException("an entry's address or size is out of range.");
            Code code = Code.ofWire(event.getLoad());
            entries.put(event.getAddress(), new CodeEntry(event.getAddress(), sizeBytes, () -> code));
        }
    }

    public @Nullable CodeEntry at(long address) {
        Map.Entry<Long, CodeEntry> floor = entries.floorEntry(address);
        return floor == null || address - floor.getKey() >= floor.getValue().sizeBytes ? null : floor.getValue();
    }
}
