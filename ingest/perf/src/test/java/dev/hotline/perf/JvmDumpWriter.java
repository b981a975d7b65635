package dev.hotline.perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lays out the HotSpot agent's file. Each method is in the class {@code p.A}, and bytecode N is on its line N + 1. */
final class JvmDumpWriter {
    static final int SAFEPOINTS_ONLY = 1;

    /** Its frames are {@code name@bytecodeIndex}, the outermost first. {@code hidden} is a lambda's generated method. */
    record Scope(int endOffset, String frames) {}

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final DataOutputStream file = new DataOutputStream(bytes);
    private String sourceFile = "A.java";
    private List<Integer> lines = List.of(1, 2, 3, 4, 5);
    private @Nullable String map;

    JvmDumpWriter(long startNanos) throws IOException {
        file.writeBytes("HLJV");
        file.writeInt(1);
        file.writeInt(1);
        file.writeInt(0);
        file.writeLong(startNanos);
        file.writeLong(0);
    }

    /** From now on, {@code p.A} is in {@code A.kt}, with these lines for its bytecodes. With no map, the JVM has kept none. */
    JvmDumpWriter inKotlin(List<Integer> linesByIndex, @Nullable String sourceMap) {
        sourceFile = "A.kt";
        lines = linesByIndex;
        map = sourceMap;
        return this;
    }

    JvmDumpWriter classPath(Path workingFolder, String classPath) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        writeLongText(workingFolder.toString(), new DataOutputStream(body));
        writeLongText(classPath, new DataOutputStream(body));
        return record(0, 4, 0, 0, body);
    }

    private static void writeLongText(String text, DataOutputStream out) throws IOException {
        out.writeInt(text.getBytes(UTF_8).length);
        out.write(text.getBytes(UTF_8));
    }

    JvmDumpWriter method(long timeNanos, long address, int sizeBytes, String name, int flags, Scope... scopes)
            throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        List<String> seen = new ArrayList<>();
        out.writeByte(4);
        out.writeByte(flags | (map == null ? 0 : 4));
        refer(name, seen, out);
        out.writeInt(scopes.length);
        for (Scope scope : scopes) {
            String[] frames = scope.frames.split(" ", -1);
            out.writeInt(scope.endOffset);
            out.writeShort(0);
            out.writeShort(frames.length);
            for (String frame : frames) {
                refer(frame.substring(0, frame.indexOf('@')), seen, out);
                out.writeInt(Integer.parseInt(frame.substring(frame.indexOf('@') + 1)));
            }
        }
        if (map != null) {
            int start = out.size();
            out.writeUTF("Lp/A;");
            writeLongText(map, out);
            out.writeInt(out.size() - start);
        }
        return record(timeNanos, 1, address, sizeBytes, body);
    }

    private void refer(String name, List<String> seen, DataOutputStream out) throws IOException {
        out.writeShort(seen.contains(name) ? seen.indexOf(name) : seen.size());
        if (seen.contains(name)) return;
        seen.add(name);
        boolean isHidden = name.equals("hidden");
        out.writeUTF(isHidden ? "Lp/A$$Lambda$7.0x0000000800c01234;" : "Lp/A;");
        out.writeUTF(name);
        out.writeUTF(isHidden ? "" : sourceFile);
        out.writeInt(isHidden ? 0 : lines.size());
        // Later bytecodes share the last line.
        for (int index = 0; index < (isHidden ? 0 : lines.size()); index++)
            out.writeInt(index << 16 | lines.get(index));
    }

    JvmDumpWriter unload(long timeNanos, long address) throws IOException {
        return record(timeNanos, 2, address, 0, new ByteArrayOutputStream());
    }

    JvmDumpWriter stub(
            long timeNanos, long address, int sizeBytes, String name, long blobAddress, int blobBytes, String blobName)
            throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        out.writeUTF(name);
        out.writeLong(blobAddress);
        out.writeInt(blobBytes);
        out.writeUTF(blobName);
        return record(timeNanos, 3, address, sizeBytes, body);
    }

    private JvmDumpWriter record(long timeNanos, int type, long address, int sizeBytes, ByteArrayOutputStream body)
            throws IOException {
        file.writeInt(0x1e484c52);
        file.writeInt(29 + body.size());
        file.writeLong(timeNanos);
        file.writeByte(type);
        file.writeLong(address);
        file.writeInt(sizeBytes);
        body.writeTo(file);
        return this;
    }

    byte[] toArray() {
        return bytes.toByteArray();
    }

    void writeTo(Path folder) throws IOException {
        Files.write(folder.resolve("jvm-1.dump"), toArray());
    }
}
