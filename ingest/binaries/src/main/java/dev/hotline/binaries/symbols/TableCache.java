package dev.hotline.binaries.symbols;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.model.Warning;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts each set of files once. A table is filed under the very files and the very converter that made it, and with
 * its warnings, so the cache never changes an answer.
 *
 * <p>A file is (NativeTableInfo, warningCount, warning ..., table, CRC-32C), in protobuf's encodings.
 */
public final class TableCache {
    private static final long BUDGET_BYTES = 2L << 30;

    private record Converted(NativeTable table, List<String> warnings) {}

    private final CacheFolder folder;
    private final Consumer<Warning> warnings;
    private final Consumer<String> activity;
    private boolean isWritable = true;

    /** {@code activity} hears of each conversion as it starts. */
    public TableCache(Path cache, Consumer<Warning> warnings, Consumer<String> activity) {
        folder = new CacheFolder(cache.resolve("tables"), BUDGET_BYTES);
        this.warnings = warnings;
        this.activity = activity;
    }

    public NativeTable tableOf(SymbolFiles files) throws IOException {
        List<String> facts = new ArrayList<>();
        for (ElfFile file : files.all()) facts.add(file.fingerprint());
        String name = nameOf(facts);
        Converted converted = read(name);
        if (converted == null) {
            activity.accept("Reading the symbols of " + files.binary().path() + " ...");
            List<String> heard = new ArrayList<>();
            converted = new Converted(Converter.convert(files, warning -> heard.add(warning.toString())), heard);
            write(name, converted);
        }
        converted.warnings.forEach(sentence -> warnings.accept(Warning.of(Warning.Kind.UNNAMED, sentence)));
        return converted.table;
    }

    /** The table that was kept under these very facts. */
    public @Nullable NativeTable find(List<String> facts) throws IOException {
        Converted converted = read(nameOf(facts));
        return converted == null ? null : converted.table;
    }

    /** The facts must be all that the table depends on. */
    public void keep(List<String> facts, NativeTable table) throws IOException {
        write(nameOf(facts), new Converted(table, List.of()));
    }

    private static String nameOf(List<String> facts) throws IOException {
        return TableName.of(ByteString.copyFromUtf8(converterStamp() + "\n" + String.join("\n", facts)))
                        .toHex() + ".table";
    }

    /** The date alone would not do, since a reproducible image gives the files of every release the same one. */
    private static String converterStamp() throws IOException {
        try {
            URI jar = Converter.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI();
            return Files.getLastModifiedTime(Path.of(jar)).toMillis() + " " + Files.size(Path.of(jar));
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    private @Nullable Converted read(String name) {
        Path file = folder.find(name);
        try {
            byte[] bytes = file == null ? new byte[0] : Files.readAllBytes(file);
            int sizeBytes = bytes.length - Integer.BYTES;
            if (sizeBytes < 0) return null;
            CRC32C crc = new CRC32C();
            crc.update(bytes, 0, sizeBytes);
            if (ByteBuffer.wrap(bytes).getInt(sizeBytes) != (int) crc.getValue()) return null;
            CodedInputStream in = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
            in.enableAliasing(true);
            NativeTableInfo info = NativeTableInfo.parseFrom(in.readBytes());
            List<String> heard = new ArrayList<>();
            for (int count = in.readUInt32(); count > 0; count--) heard.add(in.readString());
            return new Converted(new NativeTable(info, in.readBytes()), heard);
        } catch (IOException madeAgain) {
            return null;
        }
    }

    private void write(String name, Converted converted) {
        if (!isWritable) return;
        try {
            folder.write(name, file -> {
                CRC32C crc = new CRC32C();
                CodedOutputStream out = CodedOutputStream.newInstance(new CheckedOutputStream(file, crc));
                out.writeMessageNoTag(converted.table.info());
                out.writeUInt32NoTag(converted.warnings.size());
                for (String warning : converted.warnings) out.writeStringNoTag(warning);
                out.writeBytesNoTag(converted.table.wireTable());
                out.flush();
                new DataOutputStream(file).writeInt((int) crc.getValue());
            });
        } catch (IOException e) {
            isWritable = false;
            warnings.accept(Warning.about(
                    Warning.Kind.SETUP,
                    folder.path(""),
                    "tables cannot be kept there, so each run converts them again (" + e
                            + "). --cache names another folder."));
        }
    }
}
