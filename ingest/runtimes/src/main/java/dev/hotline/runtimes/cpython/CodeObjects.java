package dev.hotline.runtimes.cpython;

import dev.hotline.model.Limits;
import dev.hotline.runtimes.CodeEntry;
import dev.hotline.runtimes.Memory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One process's code objects, each read once and known from then on by its {@link Fingerprint}. */
public final class CodeObjects {
    private static final int MAX_KNOWN = 20_000;

    /** A larger table is not read, and its frames have no line. */
    private static final int MAX_LOCATION_BYTES = 1 << 20;

    private static final int MAX_BYTECODE_UNITS = 1 << 26;
    private static final int MAX_THREAD_COPIES = 4096;

    /** Most names and tables fit in this, with their header, and so take one read. */
    private static final int USUAL_OBJECT_BYTES = 256;

    /** From {@code co_linetable} to {@code co_executors}. */
    private static final int EXECUTORS_AFTER_LOCATIONS = 16;

    private static final int IS_COMPACT = 1 << 3;
    private static final int IS_ASCII = 1 << 4;

    /** CPython runs a made-up code object beneath some calls of {@code __init__}. It has no entry. */
    private record Known(@Nullable CodeEntry entry, long threadCopiesField) {}

    private final Layout layout;
    private final Memory memory;
    private final CodeEntries entries;
    private final List<Fingerprint.Text> texts;
    private final Map<Long, Known> byFingerprint = new HashMap<>();
    private long codeType;

    public CodeObjects(Layout layout, Memory memory, CodeEntries entries) {
        this.layout = layout;
        this.memory = memory;
        this.entries = entries;
        texts = Fingerprint.textsOf(layout);
    }

    /** The fingerprint is 0 if the object cannot be read. */
    record Glance(long fingerprint, boolean hasJitCode) {}

    /** At the object that is there now. */
    Glance glanceAt(long address) {
        try {
            ByteBuffer code = memory.read(address, layout.objects().bytecode());
            return new Glance(
                    fingerprintOf(address, code, objectsOf(code, false)),
                    layout.mayHaveJit() && code.getLong(texts.getLast().pointer() + EXECUTORS_AFTER_LOCATIONS) != 0);
        } catch (IndexOutOfBoundsException gone) {
            return new Glance(0, false);
        }
    }

    private ByteBuffer[] objectsOf(ByteBuffer code, boolean areWhole) {
        ByteBuffer[] objects = new ByteBuffer[texts.size()];
        for (int i = 0; i < objects.length; i++) {
            long address = code.getLong(texts.get(i).pointer());
            objects[i] = memory.read(address, USUAL_OBJECT_BYTES);
            if (!areWhole) continue;
            boolean isString = i < objects.length - 1;
            long length = objects[i].getLong(layout.objects().length());
            int sizeBytes = isString
                    ? layout.objects().otherText() + Integer.BYTES * Math.clamp(length, 0, Limits.MAX_TEXT_CHARS)
                    : layout.objects().bytesContent() + Math.clamp(length, 0, MAX_LOCATION_BYTES);
            if (sizeBytes > USUAL_OBJECT_BYTES) objects[i] = memory.read(address, sizeBytes);
        }
        return objects;
    }

    /** From the very bytes that the entry is made of, since a freed object keeps its pointers while their text is reused. */
    private long fingerprintOf(long address, ByteBuffer code, ByteBuffer[] objects) {
        Fingerprint fingerprint = new Fingerprint(address);
        fingerprint.addWords(code, Fingerprint.fixedStart(layout), Fingerprint.FIXED_BYTES);
        for (int i = 0; i < objects.length; i++) {
            Fingerprint.Text text = texts.get(i);
            long length = objects[i].getLong(layout.objects().length());
            int tailBytes = (int) Math.min(Objects.checkIndex(length, Integer.MAX_VALUE), Fingerprint.TAIL_BYTES);
            long endOffset = text.content() + length;
            fingerprint.addText(
                    length,
                    endOffset <= objects[i].limit()
                            ? objects[i].slice((int) endOffset - tailBytes, tailBytes)
                            : memory.read(code.getLong(text.pointer()) + endOffset - tailBytes, tailBytes));
        }
        return fingerprint.value();
    }

    /** Adds a frame to the stack. If its code object has changed since its fingerprint was taken, the frame has no name. */
    void addFrame(long address, long fingerprint, long instruction, PythonStack stack) {
        Known known = byFingerprint.get(fingerprint);
        if (known == null) known = read(address, fingerprint);
        if (known == null) {
            stack.add(entries.gone, 0);
            stack.markCut();
        } else if (known.entry != null) {
            long bytecodeBytes = known.entry.sizeBytes - CodeEntries.BYTECODE_OFFSET;
            long offset = instruction - address - layout.objects().bytecode();
            // Up to 3.12, a frame that has not started points just before its bytecode.
            if (offset == -2) offset = 0;
            if ((offset < 0 || offset >= bytecodeBytes) && known.threadCopiesField != 0)
                offset = offsetInCopy(known.threadCopiesField, instruction, bytecodeBytes);
            stack.add(known.entry, offset >= 0 && offset < bytecodeBytes ? CodeEntries.BYTECODE_OFFSET + offset : 0);
        }
    }

    /** The field points to a count, which the addresses of the copies follow. */
    private long offsetInCopy(long field, long instruction, long bytecodeBytes) {
        long array = memory.wordAt(field);
        ByteBuffer copies =
                memory.read(array + Long.BYTES, Long.BYTES * Math.clamp(memory.wordAt(array), 0, MAX_THREAD_COPIES));
        while (copies.remaining() >= Long.BYTES) {
            long offset = instruction - copies.getLong();
            if (offset >= 0 && offset < bytecodeBytes) return offset;
        }
        return -1;
    }

    private @Nullable Known read(long address, long fingerprint) {
        Layout.Objects at = layout.objects();
        try {
            ByteBuffer code = memory.read(address, at.bytecode());
            ByteBuffer[] objects = objectsOf(code, true);
            if (fingerprintOf(address, code, objects) != fingerprint || !isCodeType(code.getLong(at.type())))
                return null;
            long locationBytes = objects[2].getLong(at.length());
            byte[] locations = new byte[locationBytes > MAX_LOCATION_BYTES ? 0 : (int) locationBytes];
            objects[2].get(at.bytesContent(), locations);
            CodeEntries.Content content = new CodeEntries.Content(
                    textOf(objects[0]),
                    textOf(objects[1]),
                    code.getInt(at.firstLine()),
                    2 * (int) Objects.checkIndex(code.getLong(at.length()), MAX_BYTECODE_UNITS),
                    ByteBuffer.wrap(locations));
            boolean isShim = content.firstLine() == 0 && content.file().equals("__init__");
            Known known = new Known(
                    isShim ? null : entries.of(content),
                    at.threadCopies() == Layout.NONE ? 0 : address + at.threadCopies());
            if (byFingerprint.size() == MAX_KNOWN) byFingerprint.clear();
            byFingerprint.put(fingerprint, known);
            return known;
        } catch (IndexOutOfBoundsException gone) {
            return null;
        }
    }

    /** This is what turns away a build whose objects are laid out otherwise. */
    private boolean isCodeType(long type) {
        if (type != codeType
                && memory.read(memory.wordAt(type + layout.objects().typeName()), 5)
                        .equals(StandardCharsets.US_ASCII.encode("code\0"))) codeType = type;
        return type == codeType && type != 0;
    }

    /** Each character takes one, two or four bytes. A string of any other form is unknown. */
    private String textOf(ByteBuffer string) {
        Layout.Objects at = layout.objects();
        int state = string.getInt(at.stringState()) >>> at.kindShift();
        int characterBytes = state & 7;
        if ((state & IS_COMPACT) == 0 || Integer.bitCount(characterBytes) != 1) return "";
        int start = (state & IS_ASCII) == 0 ? at.otherText() : at.asciiText();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < Math.min(string.getLong(at.length()), Limits.MAX_TEXT_CHARS); i++) {
            int character = switch (characterBytes) {
                case 1 -> string.get(start + i) & 0xFF;
                case 2 -> string.getChar(start + 2 * i);
                default -> string.getInt(start + 4 * i);
            };
            text.appendCodePoint(Character.isValidCodePoint(character) ? character : 0xFFFD);
        }
        return Limits.clip(text.toString());
    }
}
