package dev.hotline.runtimes.hotspot;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.wire.InstructionProfile;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.runtimes.names.JavaMethod;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Reads a snapshot of a JVM's own profiles, which a {@code DataOutput} wrote. Line 0 and count -1 are unknown.
 *
 * <pre>
 * file:         i32 magic | i32 version | i64 unixMillis | (true | method) ... | false
 * method:       text class | text name | text descriptor | text sourceFile | i32 line | i32 deoptimizations
 *               | instruction ... | u8 0
 * instruction:  u8 type | i32 bytecodeIndex | i32 line | i32 executions | text exceptionSeen
 *               | i32 count | (text name | i32 line | f64 probability) ...
 * </pre>
 */
public final class VmProfileFile {
    public static final Pattern FILE_NAME = Pattern.compile("jvm-(\\d{1,9})\\.profiles");

    private static final int MAGIC = 0x484c5650;
    private static final int VERSION = 1;
    private static final int MAX_BYTES = 64 << 20;

    private VmProfileFile() {}

    /** Of a damaged file, the methods before the damage. */
    public static List<MethodProfile> read(Path path, Consumer<Warning> warnings) throws IOException {
        if (Files.size(path) > MAX_BYTES) {
            warnings.accept(Warning.about(Warning.Kind.DAMAGE, path, "it is over 64 MiB, so it is left out."));
            return List.of();
        }
        byte[] bytes = Files.readAllBytes(path);
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        List<MethodProfile> methods = new ArrayList<>();
        try {
            if (in.readInt() != MAGIC || in.readInt() != VERSION)
                throw new IOException("these are not profiles that this Hotline's agent wrote");
            for (long unixMillis = in.readLong(); in.readBoolean(); )
                methods.add(readMethod(in).setUnixMillis(unixMillis).build());
        } catch (IOException e) {
            warnings.accept(Warning.damageAt(
                    path,
                    bytes.length - in.available(),
                    requireNonNullElse(e.getMessage(), "it is cut short") + ". The rest is left out."));
        }
        return methods;
    }

    private static MethodProfile.Builder readMethod(DataInputStream in) throws IOException {
        String className = in.readUTF();
        String name = in.readUTF();
        MethodProfile.Builder method =
                MethodProfile.newBuilder().setFormat(Limits.FORMAT).setSignature(Limits.clip(in.readUTF()));
        SourceFunction function =
                JavaMethod.of(className, name, in.readUTF(), in.readInt()).function();
        method.setFunction(requireNonNullElse(function.name(), ""));
        if (function.file() != null) method.setFile(function.file());
        if (function.line() != null) method.setFunctionLine(function.line());
        int deoptimizations = in.readInt();
        if (deoptimizations >= 0) method.setDeoptimizations(deoptimizations);
        for (int type = in.readUnsignedByte(); type != 0; type = in.readUnsignedByte())
            method.addInstructions(readInstruction(in).setTypeValue(type));
        return method;
    }

    private static InstructionProfile.Builder readInstruction(DataInputStream in) throws IOException {
        InstructionProfile.Builder instruction = InstructionProfile.newBuilder().setBytecodeIndex(in.readInt());
        int line = in.readInt();
        if (line > 0) instruction.setLine(line);
        int executions = in.readInt();
        if (executions >= 0) instruction.setExecutions(executions);
        String exceptionSeen = in.readUTF();
        // Of a call that never ran, "no" would say nothing.
        if (exceptionSeen.equals("TRUE") || (exceptionSeen.equals("FALSE") && executions > 0))
            instruction.setExceptionSeen(exceptionSeen.equals("TRUE"));
        for (int left = in.readInt(); left > 0; left--) {
            InstructionProfile.Outcome.Builder outcome =
                    instruction.addOutcomesBuilder().setName(Limits.clip(JavaMethod.classNamed(in.readUTF())));
            int targetLine = in.readInt();
            if (targetLine > 0) outcome.setLine(targetLine);
            outcome.setProbability(in.readDouble());
        }
        return instruction;
    }
}
