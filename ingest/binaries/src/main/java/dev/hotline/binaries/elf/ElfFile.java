package dev.hotline.binaries.elf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A 64-bit little-endian executable, shared library or debug file. It is mapped, so it stays the same file even if
 * another takes its path.
 *
 * <pre>
 *  0       4       5       16     18        24      32            40            56             60             62
 *  +-------+-------+-------+------+---------+-------+-------------+-------------+--------------+--------------+--------------+
 *  | magic | class | order | type | machine | entry | segmentsAt  | sectionsAt  | segmentCount | sectionCount | namesSection |
 *  +-------+-------+-------+------+---------+-------+-------------+-------------+--------------+--------------+--------------+
 * </pre>
 */
public final class ElfFile {
    public static final int X86_64 = 62;
    public static final int AARCH64 = 183;

    private static final int MAGIC = 0x464C457F;
    private static final int CLASS_64_LITTLE_ENDIAN = 0x0102;
    private static final int EXECUTABLE = 2;
    private static final int SHARED = 3;
    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = 56;
    private static final int SECTION_BYTES = 64;
    private static final int NAMES_SECTION_ESCAPE = 0xFFFF;

    private final Path path;
    private final MemorySegment content;
    private final int machine;
    private final long entryAddress;
    private final int type;
    private final String fingerprint;
    private final List<Segment> segments = new ArrayList<>();
    private final List<Section> sections = new ArrayList<>();
    private final List<Warning> damage = new ArrayList<>();
    private final Notes notes;

    ElfFile(Path path, MemorySegment content, String fingerprint) throws CaptureException {
        this.path = path;
        this.fingerprint = fingerprint;
        this.content = content;
        Cursor header = new Cursor(content.byteSize() < HEADER_BYTES ? new byte[4] : bytes(0, HEADER_BYTES), 0);
        if (header.i32() != MAGIC) {
            throw new CaptureException(
                    path, "this is not an ELF file. Give a Linux executable, a shared library or a debug file.");
        }
        if (header.u16() != CLASS_64_LITTLE_ENDIAN) {
            throw new CaptureException(path, "it is 32-bit or big-endian, and only 64-bit little-endian ELF is read.");
        }
        type = header.seek(16).u16();

        machine = header.u16();
        entryAddress = header.seek(24).u64();
        readSegments(header.seek(32).u64(), header.seek(56).u16());
        readSections(header.seek(40).u64(), header.seek(60).u16(), header.u16());
        notes = new Notes(this);
    }

    public static ElfFile open(Path path) throws IOException {
        return open(path, Arena.ofAuto());
    }

    /** The running kernel's, which is in every process and in no file. */
    public static Optional<ElfFile> ownVdso() {
        Path name = Path.of("[vdso]");
        try (FileChannel memory = FileChannel.open(Path.of("/proc/self/mem"))) {
            for (String line : Files.readAllLines(Path.of("/proc/self/maps"), ISO_8859_1)) {
                if (!line.endsWith(" " + name)) continue;
                String[] bounds = line.split("[- ]", 3);
                long start = Long.parseLong(bounds[0], 16);
                byte[] bytes = new byte[(int) (Long.parseLong(bounds[1], 16) - start)];
                memory.read(ByteBuffer.wrap(bytes), start);
                return Optional.of(new ElfFile(
                        name, MemorySegment.ofArray(bytes), HexFormat.of().formatHex(bytes)));
            }
        } catch (IOException _) {
            // perf's copy of it may still be found.
        }
        return Optional.empty();
    }

    /** The id that the file is looked up by, or null for whatever has none or cannot be read. */
    public static @Nullable String idOf(Path path) {
        try (Arena arena = Arena.ofConfined()) {
            ElfFile file = open(path, arena);
            String id = DebugLinks.sharedId(file);
            return id != null ? id : file.otelFileId();
        } catch (IOException e) {
            return null;
        }
    }

    private static ElfFile open(Path path, Arena arena) throws IOException {
        // Opening a pipe would wait for a writer.
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new CaptureException(
                    path, "this is not a regular file. Give an executable, a library or a debug file.");
        }
        try (FileChannel file = FileChannel.open(path)) {
            String fingerprint = path.toAbsolutePath().normalize() + " "
                    + new TreeMap<>(Files.readAttributes(path, "unix:size,dev,ino,lastModifiedTime,ctime"));
            return new ElfFile(path, file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena), fingerprint);
        }
    }

    private void readSegments(long tableOffset, int count) {
        try {
            Cursor in = new Cursor(bytes(tableOffset, (long) count * SEGMENT_BYTES), 0);
            for (int i = 0; i < count; i++, in.skip(8)) {
                segments.add(new Segment(
                        in.i32(), in.i32(), in.u64(), in.u64(), in.skip(8).u64(), in.u64()));
            }
        } catch (DamagedException e) {
            damage.add(Warning.damageAt(path, tableOffset, "its segments cannot be read: " + e.getMessage() + "."));
        }
    }

    /** (u32 name, u32 type, flags, address, fileOffset, size, u32 link, u32, alignment, entrySize) */
    private void readSections(long tableOffset, int statedCount, int statedNames) {
        if (tableOffset == 0) return;
        try {
            // With over 65,279 sections, the first entry holds the numbers that the header has no room for.
            Cursor first = new Cursor(bytes(tableOffset, SECTION_BYTES), 32);
            long count = statedCount == 0 ? first.u32() : statedCount;
            long namesIndex =
                    statedNames == NAMES_SECTION_ESCAPE ? first.seek(40).u32() : statedNames;
            Cursor in = new Cursor(bytes(tableOffset, count * SECTION_BYTES), 0);
            Cursor names =
                    new Cursor(bytes(in.seek(namesIndex * SECTION_BYTES + 24).u64(), in.u64()), 0);
            for (long i = 0; i < count; i++) {
                String name = names.seek(in.seek(i * SECTION_BYTES).u32()).text();
                sections.add(new Section(name, in.i32(), in.u64(), in.u64(), in.u64(), in.u64(), in.i32()));
            }
        } catch (DamagedException | IndexOutOfBoundsException e) {
            sections.clear();
            damage.add(Warning.damageAt(
                    path,
                    tableOffset,
                    "its sections cannot be read, since " + DamagedException.causeOf(e)
                            + ". Only what a running program has is used: exported names and Go's table."));
        }
    }

    public Path path() {
        return path;
    }

    public MemorySegment content() {
        return content;
    }

    public int machine() {
        return machine;
    }

    /** Where a program starts to run. */
    public long entryAddress() {
        return entryAddress;
    }

    /** False for an object file, a core dump, and dwz's shared file. */
    public boolean isLinked() {
        return type == EXECUTABLE || type == SHARED;
    }

    /** Changes whenever the file may have. */
    public String fingerprint() {
        return fingerprint;
    }

    public List<Segment> segments() {
        return segments;
    }

    public List<Section> sections() {
        return sections;
    }

    /** Warnings about the headers. */
    public List<Warning> damage() {
        return damage;
    }

    /** In lower-case hex. Null if it has none, or one that other programs share. */
    public @Nullable String buildId() {
        return notes.isShared ? null : notes.buildId;
    }

    /** What OpenTelemetry's eBPF profiler calls it. Null if it has a build id, which that profiler gives too. */
    public @Nullable String otelFileId() {
        return notes.buildId == null && hasCode() ? OtelFileId.of(content()) : null;
    }

    /** As a recording has it, whether or not other programs share it. */
    public @Nullable String statedBuildId() {
        return notes.buildId;
    }

    /** Whether this is what runs, with true file offsets, and not a separate debug file. */
    public boolean hasCode() {
        return segments.stream().anyMatch(Segment::isCode)
                && sections.stream().filter(Section::isCode).allMatch(Section::hasBytes)
                && segments.stream().filter(Segment::isCode).allMatch(code -> code.fileBytes() > 0);
    }

    /** Null if it is absent, or is only a header here. */
    public @Nullable Section section(String name) {
        for (Section section : sections) {
            if (section.plainName().equals(name) && section.hasBytes()) return section;
        }
        return null;
    }

    /** A section's content, unpacked, or nothing if it is absent. */
    public byte[] read(@Nullable Section section) {
        if (section == null) return new byte[0];
        try {
            MemorySegment stored = slice(section.fileOffset(), section.sizeBytes());
            if (section.isCompressedByName()) return Unpacking.oldSection(stored);
            return section.isCompressed() ? Unpacking.section(stored) : Unpacking.copy(stored);
        } catch (DamagedException e) {
            throw new DamagedException(section.name() + " at byte " + section.fileOffset() + ": " + e.getMessage());
        }
    }

    byte[] bytes(long fileOffset, long sizeBytes) {
        return Unpacking.copy(slice(fileOffset, sizeBytes));
    }

    private MemorySegment slice(long fileOffset, long sizeBytes) {
        if (fileOffset < 0 || sizeBytes < 0 || sizeBytes > content.byteSize() - fileOffset) {
            throw new DamagedException("the file is cut short, at " + content.byteSize() + " bytes");
        }
        return content.asSlice(fileOffset, sizeBytes);
    }

    /** What is loaded from this address to its segment's end, as far as the file has it. Empty outside the segments. */
    public MemorySegment loadedFrom(long address) {
        for (Segment segment : segments) {
            long inside = address - segment.address();
            if (segment.type() != Segment.LOAD || inside < 0 || inside >= segment.fileBytes()) continue;
            long start = Math.clamp(segment.fileOffset() + inside, 0, content.byteSize());
            return content.asSlice(start, Math.min(segment.fileBytes() - inside, content.byteSize() - start));
        }
        return content.asSlice(0, 0);
    }

    /** A copy of up to that many bytes of {@link #loadedFrom}. */
    public byte[] loaded(long address, long maxBytes) {
        MemorySegment rest = loadedFrom(address);
        return Unpacking.copy(rest.asSlice(0, Math.clamp(maxBytes, 0, rest.byteSize())));
    }
}
