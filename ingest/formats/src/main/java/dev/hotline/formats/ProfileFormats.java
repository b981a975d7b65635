package dev.hotline.formats;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import dev.hotline.files.TextFiles;
import dev.hotline.formats.cpuprofile.CpuProfileReader;
import dev.hotline.formats.folded.FoldedReader;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.formats.imported.ScriptMaps;
import dev.hotline.formats.jfr.Contexts;
import dev.hotline.formats.jfr.JfrImport;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.formats.otlp.OtlpReader;
import dev.hotline.formats.pprof.PprofReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;

/** Tells other profilers' formats apart by their content. */
public final class ProfileFormats {
    private static final int SNIFFED_BYTES = 4096;
    private static final int PIECE_BYTES = 1 << 18;

    /** The most heap that parsing takes for a byte of JSON, beside the entries and the frames that it gives. */
    private static final int HEAP_BYTES_PER_JSON_BYTE = 16;

    /** What a file is not read as, by its first bytes in hexadecimal. */
    private static final Map<String, String> CAUSES_BY_START = Map.of(
            "28b52ffd.*|5.2a4d18.*",
            packedWith("zstd", "zstd -d"),
            "04224d18.*",
            packedWith("LZ4", "lz4 -d"),
            "fd377a585a00.*",
            packedWith("xz", "xz -d"),
            "425a683.314159265359.*",
            packedWith("bzip2", "bzip2 -d"),
            "504b0304.*",
            packedWith("zip", "unzip"),
            "4d4f4a0[1-8].*",
            "it is in Austin's binary format, MOJO. Convert it to text with `mojo2austin`",
            "fffe0000.*|0000feff.*",
            encodedIn("UTF-32"),
            "fffe(?!0000).*|feff.*",
            encodedIn("UTF-16"),
            "((?!00)..00){4,}",
            encodedIn("UTF-16LE"),
            "(00(?!00)..){4,}",
            encodedIn("UTF-16BE"));

    private static final int START_BYTES = 16;

    private ProfileFormats() {}

    private static String packedWith(String format, String command) {
        return "it is compressed with " + format + ", and only gzip is read. Unpack it with `" + command + "`";
    }

    private static String encodedIn(String encoding) {
        return "it is text in " + encoding + ", and a profile must be UTF-8. Convert it with `iconv -f " + encoding
                + " -t UTF-8`";
    }

    private static void refuseOtherForms(byte[] content) {
        String start = HexFormat.of().formatHex(content, 0, Math.min(content.length, START_BYTES));
        CAUSES_BY_START.forEach((pattern, cause) -> {
            if (start.matches(pattern)) throw new BadProfileException(cause);
        });
    }

    /** Any format may be gzipped, and a request's encoding may gzip it once more. */
    public static byte[] unpack(InputStream in, int maxBytes, LongConsumer heap) throws IOException {
        return gunzip(readUpTo(in, maxBytes, "it has", heap), maxBytes, heap);
    }

    /** What is not gzipped is returned as it is. */
    public static byte[] gunzip(byte[] packed, int maxBytes, LongConsumer heap) {
        byte[] content = packed;
        for (int layer = 0;
                layer < 2 && content.length > 1 && content[0] == 0x1f && content[1] == (byte) 0x8b;
                layer++) {
            try (InputStream unpacked = new GZIPInputStream(new ByteArrayInputStream(content))) {
                content = readUpTo(unpacked, maxBytes, "it unpacks to", heap);
            } catch (IOException e) {
                throw new BadProfileException("its gzip stream is damaged or cut short ("
                        + requireNonNullElse(e.getMessage(), "in its header") + ")");
            }
        }
        return content;
    }

    /** {@code verb} starts the error for one that is longer. */
    public static byte[] readUpTo(InputStream in, int maxBytes, String verb, LongConsumer heap) throws IOException {
        ByteString content = ByteString.EMPTY;
        for (byte[] piece = in.readNBytes(PIECE_BYTES); piece.length > 0; piece = in.readNBytes(PIECE_BYTES)) {
            if (piece.length > maxBytes - content.size())
                throw BadProfileException.tooLarge(verb + " over " + (maxBytes >> 20) + " MiB, which is the limit");
            heap.accept(2L * piece.length); // Once more for its copy in the whole.
            content = content.concat(UnsafeByteOperations.unsafeWrap(piece));
        }
        return content.toByteArray();
    }

    /** {@code writtenNanos} dates a profile that has no time of its own. {@code heap} is as for {@link ImportedProfile}. */
    public static ImportedProfile read(
            byte[] content, long writtenNanos, ScriptMaps maps, boolean infers, LongConsumer heap) throws IOException {
        if (Chunks.startsLike(content)) {
            ImportedProfile profile = new ImportedProfile(heap);
            JfrImport.read(content, Contexts.NONE, labels -> profile.addProcess(null, null, labels), profile);
            return profile;
        }
        refuseOtherForms(content);
        String start = TextFiles.decodeLeniently(Arrays.copyOf(content, Math.min(content.length, SNIFFED_BYTES)));
        // A protobuf message may start as JSON does, but soon has bytes that no text has.
        if (start.chars().anyMatch(character -> character < ' ' && !Character.isWhitespace(character))) {
            return isOtlp(content)
                    ? OtlpReader.read(content, writtenNanos, maps, heap)
                    : PprofReader.read(content, writtenNanos, maps.of(null, null), heap);
        }
        // PHP's outermost frame is {main}.
        if (start.matches("(?s)\\s*+\\{\\s*+\".*")) {
            heap.accept((long) HEAP_BYTES_PER_JSON_BYTE * content.length);
            return CpuProfileReader.read(content, writtenNanos, maps.of(null, null), infers, heap);
        }
        return FoldedReader.read(content, writtenNanos, heap);
    }

    /** OTLP has two fields, and pprof always has more. */
    private static boolean isOtlp(byte[] content) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(content);
        try {
            int tag = in.readTag();
            while (tag != 0 && WireFormat.getTagFieldNumber(tag) <= 2 && in.skipField(tag)) tag = in.readTag();
            return tag == 0;
        } catch (InvalidProtocolBufferException e) {
            throw new BadProfileException("it is cut short or damaged, or else none of pprof, OTLP "
                            + OtlpReader.VERSION + ", JFR, .cpuprofile and folded stacks in UTF-8")
                    .in("byte " + in.getTotalBytesRead());
        }
    }
}
