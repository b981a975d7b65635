package dev.hotline.runtimes.cpython;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where one build of CPython keeps what a stack is made of. Every number but the version is an offset in bytes.
 *
 * <pre>
 *  _PyRuntime -> interpreter -> thread -> (cframe, up to 3.12) -> frame -> code -> file name, name, location table
 *                    | next       | next                            | previous
 * </pre>
 */
public record Layout(int minorVersion, Threads threads, Frame frame, Objects objects) {
    /** How much of {@code _PyRuntime} {@link #of} needs. */
    public static final int OFFSETS_BYTES = 1024;

    /** A frame's fields all lie within this. */
    public static final int FRAME_BYTES = 96;

    /** From this owner on, a frame is the interpreter's own, and runs no code of the program's. */
    public static final int FIRST_SHIM_OWNER = 3;

    /** From 3.14, a frame's pointer to its code has tags here. */
    public static final int TAG_BITS = 3;

    /** In 3.11, which has no shims: the byte that marks the first frame of a call from C, and the link between such calls. */
    public static final int IS_ENTRY = 68;

    public static final int PREVIOUS_C_FRAME = 16;

    /** For a field that the build does not have. */
    public static final int NONE = -1;

    private static final int RELEASE_CANDIDATE = 0xC;

    /** {@code frameInC} is where the current frame is in the cframe that {@code frame} then points to. */
    public record Threads(
            int firstInterpreter, int nextInterpreter, int first, int next, int id, int frame, int frameInC) {}

    public record Frame(int previous, int code, int instruction, int owner) {}

    /**
     * The length of a code object, of a string and of bytes follows the type, so all three have it at {@code length}.
     *
     * @param threadCopies of the bytecode, which a free-threaded build has
     * @param kindShift where a string's kind starts among the bits of its state
     */
    public record Objects(
            int type,
            int firstLine,
            int fileName,
            int name,
            int locations,
            int bytecode,
            int threadCopies,
            int asciiText,
            int otherText,
            int kindShift) {
        public int length() {
            return type + Long.BYTES;
        }

        public int bytesContent() {
            return length() + 2 * Long.BYTES;
        }

        int stringState() {
            return length() + 2 * Long.BYTES;
        }

        int typeName() {
            return length() + Long.BYTES;
        }
    }

    /** Where {@code _Py_DebugOffsets} has the parts whose place differs by version. */
    private record Directory(int nextThread, int threadId, int frame, int code, int type, int asciiSize) {}

    /**
     * Null for a version that is not known.
     *
     * @param version the value of {@code Py_Version}
     * @param runtime the start of {@code _PyRuntime}, where builds from 3.13 on state their own offsets
     */
    public static @Nullable Layout of(long version, byte[] runtime) {
        int minor = (int) (version >>> 16 & 0xFF);
        if (version >>> 24 != 3 || (version >>> 4 & 0xF) < RELEASE_CANDIDATE) return null;
        return switch (minor) {
            case 11 ->
                new Layout(
                        minor,
                        new Threads(40, 0, 16, 8, 160, 56, 8),
                        new Frame(48, 32, 56, 69),
                        new Objects(8, 72, 112, 128, 136, 184, NONE, 48, 72, 2));
            case 12 ->
                new Layout(
                        minor,
                        new Threads(40, 0, 72, 8, 144, 56, 0),
                        new Frame(8, 0, 56, 70),
                        new Objects(8, 68, 112, 128, 136, 192, NONE, 40, 56, 2));
            case 13 -> stated(version, runtime, new Directory(168, 200, 232, 272, 360, 560));
            case 14 -> stated(version, runtime, new Directory(192, 224, 256, 312, 408, 640));
            case 15 -> stated(version, runtime, new Directory(192, 248, 320, 376, 472, 736));
            default -> null;
        };
    }

    private static @Nullable Layout stated(long version, byte[] runtime, Directory at) {
        if (runtime.length < OFFSETS_BYTES
                || !new String(runtime, 0, 8, StandardCharsets.ISO_8859_1).equals("xdebugpy")) return null;
        ByteBuffer words = ByteBuffer.wrap(runtime).order(ByteOrder.LITTLE_ENDIAN);
        if (words.getLong(8) != version) return null;
        IntUnaryOperator word = offset -> Math.clamp(words.getLong(offset), 0, 1 << 20);
        int minor = (int) (version >>> 16 & 0xFF);
        boolean copiesBytecode = words.getLong(16) != 0 && minor >= 14;
        Layout layout = new Layout(
                minor,
                new Threads(
                        word.applyAsInt(40),
                        word.applyAsInt(64),
                        word.applyAsInt(72),
                        word.applyAsInt(at.nextThread),
                        word.applyAsInt(at.threadId),
                        word.applyAsInt(at.nextThread + 16),
                        NONE),
                new Frame(
                        word.applyAsInt(at.frame),
                        word.applyAsInt(at.frame + 8),
                        word.applyAsInt(at.frame + 16),
                        word.applyAsInt(at.frame + 32)),
                new Objects(
                        word.applyAsInt(at.type),
                        word.applyAsInt(at.code + 40),
                        word.applyAsInt(at.code + 8),
                        word.applyAsInt(at.code + 24),
                        word.applyAsInt(at.code + 32),
                        word.applyAsInt(at.code + 72),
                        copiesBytecode ? word.applyAsInt(at.code + 80) : NONE,
                        word.applyAsInt(at.asciiSize),
                        word.applyAsInt(at.asciiSize) + 16,
                        copiesBytecode ? 8 : 2));
        return layout.isPlausible() ? layout : null;
    }

    /** The numbers come from a file of the profiled process, and become the bounds of reads. */
    private boolean isPlausible() {
        for (int offset : new int[] {frame.previous, frame.code, frame.instruction}) {
            if (offset % Long.BYTES != 0 || offset >= FRAME_BYTES) return false;
        }
        int fixedStart = Fingerprint.fixedStart(this);
        for (int offset : new int[] {objects.fileName, objects.name, objects.locations}) {
            if (offset % Long.BYTES != 0 || offset < fixedStart || offset > objects.locations) return false;
        }
        return frame.owner < FRAME_BYTES
                && fixedStart > objects.length()
                && objects.firstLine < objects.locations
                && objects.locations < objects.bytecode
                && objects.threadCopies < objects.bytecode
                && objects.asciiText > objects.stringState()
                && Math.max(objects.bytecode, objects.otherText) <= 512;
    }

    /** Whether a call from C starts with a frame of the interpreter's own, which lies on the thread's native stack. */
    public boolean hasShims() {
        return minorVersion >= 12;
    }

    /** Such code does not note which instruction it is at. */
    public boolean mayHaveJit() {
        return minorVersion >= 13;
    }
}
