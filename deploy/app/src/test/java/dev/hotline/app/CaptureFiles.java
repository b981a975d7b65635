package dev.hotline.app;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Changed copies of a capture that was recorded with one event, with -g and with no compression. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class CaptureFiles {
    private static final int SAMPLE = 9;
    private static final int FIRST_USER_TYPE = 64;

    private CaptureFiles() {}

    static Path copy(Path capture, Path folder) throws IOException {
        Files.createDirectories(folder);
        try (Stream<Path> files = Files.list(capture)) {
            for (Path file : files.filter(Files::isRegularFile).toList())
                Files.write(folder.resolve(file.getFileName()), Files.readAllBytes(file));
        }
        return folder;
    }

    static Path jitDump(Path capture) throws IOException {
        try (Stream<Path> files = Files.list(capture)) {
            return files.filter(file -> file.toString().endsWith(".dump"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static ByteBuffer read(Path file) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The same run on a slower clock, so that it lasts for hours. The capture must have no V8 log. */
    static Path stretch(Path capture, Path folder, long factor) throws IOException {
        Path recording = copy(capture, folder).resolve("perf.data");
        ByteBuffer perf = read(recording);
        for (int at = (int) perf.getLong(40), end = at + (int) perf.getLong(48); at < end; at += perf.getChar(at + 6)) {
            int timeAt = perf.getInt(at) == SAMPLE ? at + 24 : at + perf.getChar(at + 6) - 8;
            if (perf.getInt(at) < FIRST_USER_TYPE) perf.putLong(timeAt, perf.getLong(timeAt) * factor);
        }
        Files.write(recording, perf.array());
        ByteBuffer dump = read(jitDump(folder));
        for (int at = 40; at < dump.limit(); at += dump.getInt(at + 4))
            dump.putLong(at + 8, dump.getLong(at + 8) * factor);
        Files.write(jitDump(folder), dump.array());
        return folder;
    }

    /** Every sample that many times over, with no round markers. */
    static Path multiply(Path capture, Path folder, int times) throws IOException {
        Path recording = copy(capture, folder).resolve("perf.data");
        ByteBuffer perf = read(recording);
        int start = (int) perf.getLong(40);
        int end = start + (int) perf.getLong(48);
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(recording))) {
            out.write(perf.putLong(48, 0).array(), 0, start);
            for (int at = start; at < end; at += perf.getChar(at + 6)) {
                int copies = perf.getInt(at) == SAMPLE ? times : perf.getInt(at) < FIRST_USER_TYPE ? 1 : 0;
                for (int i = 0; i < copies; i++) out.write(perf.array(), at, perf.getChar(at + 6));
            }
        }
        return folder;
    }
}
