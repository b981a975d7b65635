package dev.hotline.host.follow;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The file beside a dump that stands in for the space which has been given back: the live code, and where and how the
 * reading of the dump and its logs goes on.
 *
 * <pre>
 *  gzip( version | the dump's first bytes, in hex | count | (a file's name, its reader's state) ... )
 * </pre>
 */
public final class KeptCode {
    /** Goes up whenever any reader's state changes its layout. */
    private static final int VERSION = 2;
    /** A dump's first bytes hold the time of its creation, which tells it from an earlier dump with the same pid. */
    private static final int IDENTITY_BYTES = 32;

    private static final int JVM_IDENTITY_BYTES = 24;

    private static final int MAX_BYTES = 256 << 20;
    private static final String SUFFIX = ".kept";
    private static final String DRAFT_SUFFIX = ".kept.part";

    private KeptCode() {}

    /** The file is written whole or not at all, so the agent may be killed at any moment. */
    public static void write(HeldFile dump, Map<HeldFile, StateWriter> states) throws IOException {
        StateWriter all = new StateWriter();
        all.numbers(VERSION);
        all.text(identityOf(dump));
        all.numbers(states.size());
        for (Map.Entry<HeldFile, StateWriter> state : states.entrySet()) {
            all.text(state.getKey().fileName());
            all.part(state.getValue());
        }
        byte[] bytes = all.toBytes();
        if (bytes.length > MAX_BYTES) throw new IOException("its live code takes over " + MAX_BYTES + " bytes");
        Path draft = beside(dump, DRAFT_SUFFIX);
        Files.deleteIfExists(draft);
        try {
            try (HeldFile file = dump.createSibling(dump.fileName() + DRAFT_SUFFIX);
                    OutputStream out = new GZIPOutputStream(Files.newOutputStream(file.path()), 1 << 16)) {
                out.write(bytes);
            }
            Files.move(draft, beside(dump, SUFFIX), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Each reader's state, by its file's name. It is empty if nothing was kept for this very dump. */
    static Map<String, StateReader> read(HeldFile dump) throws IOException {
        Map<String, StateReader> states = new HashMap<>();
        try (HeldFile file = HeldFile.ownedBy(dump.owner(), dump.folder(), dump.fileName() + SUFFIX)) {
            if (file == null) return states;
            StateReader all;
            try (InputStream packed = Files.newInputStream(file.path());
                    InputStream in = new GZIPInputStream(packed, 1 << 16)) {
                all = new StateReader(in.readNBytes(MAX_BYTES));
            }
            if (all.number() != VERSION) throw new IOException("another release of Hotline wrote it");
            if (!all.text().equals(identityOf(dump))) return states;
            for (int count = all.count(); count > 0; count--) states.put(all.text(), all.part());
        }
        return states;
    }

    public static void delete(HeldFile dump) throws IOException {
        Files.deleteIfExists(beside(dump, SUFFIX));
        Files.deleteIfExists(beside(dump, DRAFT_SUFFIX));
    }

    private static Path beside(HeldFile dump, String suffix) {
        return dump.folder().resolve(dump.fileName() + suffix);
    }

    private static String identityOf(HeldFile dump) throws IOException {
        try (InputStream in = Files.newInputStream(dump.path())) {
            byte[] start = in.readNBytes(IDENTITY_BYTES);
            // The HotSpot agent's header ends in a field that may change.
            return HexFormat.of()
                    .formatHex(
                            start,
                            0,
                            Math.min(start.length, WrittenFiles.isOfJvm(dump) ? JVM_IDENTITY_BYTES : IDENTITY_BYTES));
        }
    }
}
