package dev.hotline.host.perf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hotline.binaries.kernel.ThisBoot;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.perf.records.KernelRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Where the running kernel and its modules lie. */
final class KernelMappings {
    private static final Path NOTES = Path.of("/sys/kernel/notes");
    private static final Path MODULES = Path.of("/proc/modules");
    private static final int BUILD_ID_NOTE = 3;

    private KernelMappings() {}

    static List<byte[]> records() throws IOException {
        List<byte[]> records = new ArrayList<>();
        if (Files.isReadable(ThisBoot.KALLSYMS)) records.add(ofKernel());
        // A line is NAME SIZE USES USERS STATE ADDRESS, and the address is 0 for a user who may not know it.
        for (String line : Files.isReadable(MODULES) ? Files.readAllLines(MODULES, ISO_8859_1) : List.<String>of()) {
            String[] fields = line.split(" ", -1);
            long address = fields.length > 5 ? Long.parseUnsignedLong(fields[5].substring(2), 16) : 0;
            if (address != 0) records.add(KernelRecords.ofModule(address, Long.parseLong(fields[1]), fields[0]));
        }
        return records;
    }

    /** Both symbols are near the listing's start, and either may come first. */
    private static byte[] ofKernel() throws IOException {
        try (Stream<String> lines = Files.lines(ThisBoot.KALLSYMS, ISO_8859_1)) {
            String[] start = lines.dropWhile(line -> !line.endsWith(" _text") && !line.endsWith(" _stext"))
                    .limit(100)
                    .filter(line -> line.endsWith(" _text") || line.endsWith(" _stext"))
                    .reduce((first, second) -> first.endsWith(" _text") ? first : second)
                    .orElse("0 T _text")
                    .split(" ", -1);
            // Where addresses are hidden it is mapped all the same, so that reading its symbols tells the user why that
            // fails.
            return KernelRecords.ofKernel(Long.parseUnsignedLong(start[0], 16) | Long.MIN_VALUE, start[2], buildId());
        }
    }

    /** A note is (u32 nameBytes, u32 contentBytes, u32 type, name, content), with the last two padded to 4 bytes. */
    private static byte[] buildId() throws IOException {
        byte[] notes = Files.isReadable(NOTES) ? Files.readAllBytes(NOTES) : new byte[0];
        for (Cursor in = new Cursor(notes, 0); in.at() + 3 * Integer.BYTES <= notes.length; ) {
            int nameBytes = in.i32();
            int contentBytes = in.i32();
            boolean isBuildId =
                    in.i32() == BUILD_ID_NOTE && new String(notes, in.at(), nameBytes, ISO_8859_1).equals("GNU\0");
            in.skip((nameBytes + 3) & -4);
            if (isBuildId) return Arrays.copyOfRange(notes, in.at(), in.at() + contentBytes);
            in.skip((contentBytes + 3) & -4);
        }
        return new byte[0];
    }
}
