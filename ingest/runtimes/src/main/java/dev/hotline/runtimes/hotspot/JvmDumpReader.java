package dev.hotline.runtimes.hotspot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.FileWindow;
import dev.hotline.model.Warning;
import dev.hotline.protocol.code.Kind;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.classes.KotlinLines;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.names.VmStubs;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the file of the HotSpot agent, which may still grow. It is big-endian, and its times are CLOCK_MONOTONIC's.
 *
 * <pre>
 *  0       4         8     12      16           24             32
 *  +-------+---------+-----+-------+------------+--------------+
 *  | magic | version | pid | flags | startNanos | stoppedNanos |  records ...
 *  +-------+---------+-----+-------+------------+--------------+
 *  0      4             8           16     17        25          29
 *  +------+-------------+-----------+------+---------+-----------+
 *  | mark | recordBytes | timeNanos | type | address | sizeBytes |  body
 *  +------+-------------+-----------+------+---------+-----------+
 * </pre>
 *
 * A method's body is a {@link CompiledMethod}, and an unload has none. A stub's is its name, and then the address, size
 * and name of the blob around it. The first record has the JVM's working folder and its class path, as two long texts,
 * and no address. No record needs another, so a reader can start at any mark.
 */
public final class JvmDumpReader {
    public static final Pattern FILE_NAME = Pattern.compile("jvm-(\\d{1,9})\\.dump");

    private static final int MAGIC = 0x484c4a56;
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 32;
    private static final int NO_FRAME_POINTERS = 1;
    private static final int JVMCI_COMPILER = 2;

    private static final int MARK = 0x1e484c52;
    private static final int BODY_AT = 29;
    private static final int MAX_RECORD_BYTES = 64 << 20;
    private static final int METHOD = 1;
    private static final int UNLOAD = 2;
    private static final int STUB = 3;
    private static final int CLASS_PATH = 4;

    private final Path path;
    private final ClassFiles classes;
    private final KotlinLines kotlin;
    private final boolean infers;
    private @Nullable CodeCache cache;
    private int flags;
    private long startNanos;
    private long stoppedNanos;
    private long lastNanos;
    private long readBytes;
    private boolean seeksMark;
    private boolean isBehind;
    private boolean isCut;
    private boolean hasSafepointsOnly;
    private long methodCount;
    private long damagedCount;
    private @Nullable Warning firstDamage;
    private String workingFolder = "";
    private String classPath = "";

    /**
     * Reads nothing yet.
     *
     * @param classes names Kotlin's inline functions
     * @param infers gives code with positions only at safepoints the next one's line
     * @param holeEndBytes up to where the file's space has been given back, or 0
     */
    public JvmDumpReader(Path path, ClassFiles classes, boolean infers, long holeEndBytes) {
        this.path = path;
        this.classes = classes;
        this.infers = infers;
        kotlin = new KotlinLines(classes, infers);
        seeksMark = holeEndBytes > 0;
        readBytes = Math.max(HEADER_BYTES, holeEndBytes);
    }

    /** What a later reader needs to go on from {@link #readBytes}, with all the code that is live there. */
    public void save(StateWriter out) throws IOException {
        out.numbers(readBytes, startNanos, lastNanos);
        out.flag(hasSafepointsOnly);
        out.text(workingFolder);
        out.text(classPath);
        requireNonNull(cache).save(out);
    }

    /** Before the first read. */
    public void restore(StateReader in) throws IOException {
        readBytes = in.offsetPast(readBytes);
        cache = new CodeCache(in.number());
        lastNanos = in.number();
        hasSafepointsOnly = in.flag();
        workingFolder = in.text();
        classPath = in.text();
        if (!classPath.isEmpty()) classes.use(workingFolder, classPath);
        cache.restore(in);
    }

    /** Reads about that much more, in whole records. */
    public void read(long maxBytes) throws IOException {
        try (classes;
                FileWindow file = new FileWindow(path)) {
            isBehind = false;
            isCut = file.sizeBytes() < HEADER_BYTES;
            if (isCut) return;
            readHeader(file.read(0, HEADER_BYTES).order(ByteOrder.BIG_ENDIAN));
            for (long firstByte = readBytes; readBytes < file.sizeBytes() && !isCut && !isBehind; ) {
                isCut = !readRecord(file);
                isBehind = !isCut && readBytes - firstByte >= maxBytes;
            }
        }
    }

    private void readHeader(ByteBuffer header) throws CaptureException {
        if (header.getInt(0) != MAGIC)
            throw new CaptureException(path, 0, "this is not a file of Hotline's HotSpot agent");
        if (header.getInt(4) != VERSION) {
            throw new CaptureException(
                    path, 4, "its version is " + header.getInt(4) + ", and this Hotline reads " + VERSION);
        }
        flags = header.getInt(12);
        startNanos = header.getLong(16);
        stoppedNanos = header.getLong(24);
        lastNanos = Math.max(lastNanos, startNanos);
        if (cache == null) cache = new CodeCache(startNanos);
    }

    /** Returns false if it is not whole yet. */
    private boolean readRecord(FileWindow file) throws IOException {
        ByteBuffer start = file.read(readBytes, BODY_AT).order(ByteOrder.BIG_ENDIAN);
        if (start.limit() < BODY_AT) return false;
        int recordBytes = start.getInt(4);
        if (start.getInt(0) != MARK || recordBytes < BODY_AT || recordBytes > MAX_RECORD_BYTES) {
            skipToNextMark("no record starts here");
            return true;
        }
        if (recordBytes > file.sizeBytes() - readBytes) return false;
        byte[] record = new byte[recordBytes];
        file.read(readBytes, recordBytes).get(record);
        try {
            apply(new DataInputStream(new ByteArrayInputStream(record, Long.BYTES, recordBytes - Long.BYTES)));
            readBytes += recordBytes;
            seeksMark = false;
        } catch (IOException e) {
            skipToNextMark(requireNonNullElse(e.getMessage(), "the record ends too soon"));
        }
        return true;
    }

    private void skipToNextMark(String cause) {
        if (!seeksMark && damagedCount++ == 0) firstDamage = Warning.damageAt(path, readBytes, cause);
        seeksMark = true;
        readBytes++;
    }

    private void apply(DataInputStream record) throws IOException {
        CodeCache code = requireNonNull(cache);
        long timeNanos = record.readLong();
        int type = record.readUnsignedByte();
        long address = record.readLong();
        int sizeBytes = record.readInt();
        if (type == CLASS_PATH) {
            workingFolder = LongText.read(record);
            classPath = LongText.read(record);
            classes.use(workingFolder, classPath);
            return;
        }
        // A stub that was listed while the VM still wrote it has no end yet, so any size. It is reported again.
        if (type == STUB && sizeBytes < 0) return;
        if (timeNanos < startNanos || !isRange(address, sizeBytes))
            throw new IOException("its time or its address is impossible");
        switch (type) {
            case METHOD -> {
                CompiledMethod method = new CompiledMethod(
                        record.readAllBytes(), (flags & JVMCI_COMPILER) == 0 ? "C2" : "JVMCI", kotlin, infers);
                hasSafepointsOnly |= method.hasSafepointsOnly;
                methodCount++;
                if (sizeBytes > 0)
                    code.loadMethod(timeNanos, address, sizeBytes, method.function.toString(), method.code);
            }
            case UNLOAD -> code.unload(timeNanos, address);
            case STUB -> applyStub(record, timeNanos, address, sizeBytes);
            default -> throw new IOException("there is no record of type " + type);
        }
        lastNanos = timeNanos;
    }

    private static boolean isRange(long address, int sizeBytes) {
        return address > 0 && sizeBytes >= 0 && address + sizeBytes > 0;
    }

    /** Stubs have hundreds of names, so most take their kind from their blob. */
    private void applyStub(DataInputStream record, long timeNanos, long address, int sizeBytes) throws IOException {
        CodeCache code = requireNonNull(cache);
        String name = record.readUTF();
        long blobAddress = record.readLong();
        int blobBytes = record.readInt();
        String blobName = record.readUTF();
        if (blobAddress <= address
                && address < blobAddress + blobBytes
                && address + sizeBytes > blobAddress + blobBytes) return;
        Kind blobKind = CodeName.kindInHotSpot(blobName);
        Kind ownKind = CodeName.kindInHotSpot(name);
        if (sizeBytes > 0) {
            code.loadBlob(
                    timeNanos,
                    address,
                    sizeBytes,
                    name,
                    VmStubs.named(name, ownKind == Kind.UNKNOWN ? blobKind : ownKind));
        }
        // The blob may have been freed before the stub's report, and its place taken.
        boolean isAround = blobAddress <= address && address + sizeBytes <= blobAddress + blobBytes;
        if (blobKind != Kind.UNKNOWN && isRange(blobAddress, blobBytes) && isAround && blobBytes > sizeBytes)
            code.loadBlob(timeNanos, blobAddress, blobBytes, blobName, VmStubs.named(blobName, blobKind));
    }

    /** The changes up to that time that have not been taken yet, in order. */
    public List<JitChange> takeThrough(long timeNanos) {
        return cache == null ? List.of() : cache.takeThrough(timeNanos);
    }

    /** Of a JVM that runs on, and was read at that time. Later samples may be in code that is still to be reported. */
    public long completeThrough(long readNanos) {
        return (isBehind || isCut || stoppedNanos != 0 ? lastNanos : readNanos) - CodeCache.LATENESS_NANOS;
    }

    /** The same, for a JVM that has ended. */
    public long completeThroughAtEnd() {
        return isBehind || isCut || stoppedNanos != 0 ? lastNanos - CodeCache.LATENESS_NANOS : Long.MAX_VALUE;
    }

    public boolean isBehind() {
        return isBehind;
    }

    public long readBytes() {
        return readBytes;
    }

    /** When the agent began. */
    public long startNanos() {
        return startNanos;
    }

    public long methodCount() {
        return methodCount;
    }

    /** In a file that still grows, a record that is cut is usual. */
    public List<Warning> warnings(boolean hasEnded) {
        List<Warning> warnings = new ArrayList<>();
        if (firstDamage != null)
            warnings.add(firstDamage.followedBy(". " + damagedCount + " damaged places in all were skipped."));
        if (stoppedNanos != 0) {
            warnings.add(Warning.damageAt(
                    path, readBytes, "the JVM could write no more, as on a full disk. Later samples are unconfirmed."));
        } else if (isCut && hasEnded) {
            warnings.add(Warning.damageAt(path, readBytes, "it is cut short. Later samples are unconfirmed."));
        }
        if ((flags & NO_FRAME_POINTERS) != 0) {
            warnings.add(
                    Warning.about(
                            Warning.Kind.SETUP,
                            path,
                            "this JVM keeps no frame pointers, so its stacks are broken. Start it with -XX:+PreserveFramePointer, or use --sampler async-profiler."));
        }
        if (hasSafepointsOnly) {
            warnings.add(Warning.about(
                    Warning.Kind.UNNAMED,
                    path,
                    "code that was compiled before the attach, or under -XX:-DebugNonSafepoints, has"
                            + " positions only at safepoints, so its own lines are " + (infers ? "inferred" : "unknown")
                            + ". Start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints."));
        }
        return warnings;
    }
}
