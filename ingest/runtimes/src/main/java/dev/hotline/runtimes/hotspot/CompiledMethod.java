package dev.hotline.runtimes.hotspot;

import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.classes.KotlinLines;
import dev.hotline.runtimes.names.JavaMethod;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The body of a method's record, as a table. A text is a u16 length and modified UTF-8.
 *
 * <pre>
 * body:    u8 level | u8 flags | method | u32 count | scope ... | maps
 * scope:   u32 endOffset | u16 outer frames kept from the last scope | u16 count | (method | i32 bytecodeIndex) ...
 * method:  u16 index, and if that is new in the record:
 *          text classSignature | text name | text sourceFile | u32 count | (u16 bytecodeIndex | u16 line) ...
 * maps:    (text classSignature | long text SMAP) ... | u32 their size in bytes
 * </pre>
 *
 * A scope's frames go from the outermost inwards. The maps are there only with their flag: a JVM keeps none unless the agent
 * is loaded at its start, and older agents wrote none.
 */
final class CompiledMethod {
    private static final int SAFEPOINTS_ONLY = 1;
    private static final int NATIVE = 2;
    private static final int HAS_MAPS = 4;
    private static final int TOP_LEVEL = 4;

    /** Its map is null if the JVM did not say whether its class has one */
    private record Method(
            JavaMethod named,
            String className,
            String name,
            @Nullable String map,
            NavigableMap<Integer, Integer> linesByIndex) {}

    final boolean hasSafepointsOnly;
    final SourceFunction function;
    final Code code;

    private final DataInputStream in;
    private final KotlinLines kotlin;
    private final boolean infers;
    private final @Nullable Map<String, String> mapsBySignature;
    private final List<Method> methods = new ArrayList<>();

    /** {@code topTier} names the compiler of the highest level. */
    CompiledMethod(byte[] body, String topTier, KotlinLines kotlin, boolean infers) throws IOException {
        in = new DataInputStream(new ByteArrayInputStream(body));
        this.kotlin = kotlin;
        this.infers = infers;
        int level = in.readUnsignedByte();
        int flags = in.readUnsignedByte();
        hasSafepointsOnly = (flags & (SAFEPOINTS_ONLY | NATIVE)) == SAFEPOINTS_ONLY;
        mapsBySignature = (flags & HAS_MAPS) == 0 ? null : readMaps(body);
        Method outermost = readMethod();
        function = outermost.named.function();
        TableBuilder table = readScopes(outermost);
        if ((flags & NATIVE) != 0)
            code = table.build(outermost.named.hidden() ? Kind.ADAPTER : Kind.NATIVE_WRAPPER, null);
        else if (level > 0 && level < TOP_LEVEL) code = table.build(Kind.BASELINE, "C1");
        else code = table.build(Kind.OPTIMIZED, level == TOP_LEVEL ? topTier : null);
    }

    private static Map<String, String> readMaps(byte[] body) throws IOException {
        int end = body.length - Integer.BYTES;
        int sizeBytes = end < 0 ? -1 : ByteBuffer.wrap(body).getInt(end);
        if (sizeBytes < 0 || sizeBytes > end) throw new IOException("its source maps do not fit in it");
        DataInputStream maps = new DataInputStream(new ByteArrayInputStream(body, end - sizeBytes, sizeBytes));
        Map<String, String> bySignature = new HashMap<>();
        while (maps.available() > 0) bySignature.put(maps.readUTF(), LongText.read(maps));
        return bySignature;
    }

    /**
     * A scope's offset is the end of its last instruction, and a row's starts a range. A timer stops a thread just after the
     * slow instruction, so that offset itself still belongs to the scope. So does a return address less one.
     */
    private TableBuilder readScopes(Method outermost) throws IOException {
        Position noLine = outermost.named.at(null, null, false, null);
        TableBuilder table = new TableBuilder(function);
        List<Position> frames = new ArrayList<>();
        int startOffset = 0;
        for (int left = in.readInt(); left > 0; left--) {
            int endOffset = in.readInt();
            int keptCount = in.readUnsignedShort();
            if (keptCount > frames.size()) throw new IOException("a scope keeps more frames than there are");
            if (endOffset == Integer.MAX_VALUE) throw new IOException("a scope ends past any method");
            frames.subList(keptCount, frames.size()).clear();
            for (int count = in.readUnsignedShort(); count > 0; count--)
                frames.add(readFrame(frames.isEmpty() ? null : frames.getLast()));
            if (endOffset < startOffset) continue;
            boolean isUnusable = frames.isEmpty() || JavaMethod.isInlinedTooDeep(frames.getLast());
            Position scope = isUnusable ? noLine : frames.getLast();
            Position anywhere = !hasSafepointsOnly ? scope : infers ? JavaMethod.doubted(scope, true) : noLine;
            table.row(startOffset, anywhere);
            // Only the call's own byte is sure. Any number of other lines may lie before it.
            if (hasSafepointsOnly && endOffset > startOffset)
                table.row(endOffset - 1, scope).row(endOffset, anywhere);
            startOffset = endOffset + 1;
        }
        return table.row(
                startOffset, startOffset > 0 && !hasSafepointsOnly ? withoutBytecode(outermost, null) : noLine);
    }

    private Position readFrame(@Nullable Position inlinedInto) throws IOException {
        Method method = readMethod();
        int bytecodeIndex = in.readInt();
        if (bytecodeIndex < 0) return withoutBytecode(method, inlinedInto);
        Map.Entry<Integer, Integer> line = method.linesByIndex.floorEntry(bytecodeIndex);
        return trueOf(
                method, method.named.at(line == null ? null : line.getValue(), bytecodeIndex, false, inlinedInto));
    }

    /** A prologue, above all, is of no bytecode. Unless inference is off, it goes where the method starts. */
    private Position withoutBytecode(Method method, @Nullable Position inlinedInto) {
        Integer line = infers ? method.named.function().line() : null;
        return trueOf(method, method.named.at(line, null, line != null, inlinedInto));
    }

    private Position trueOf(Method method, Position stated) {
        return kotlin.trueOf(stated, method.className, method.name, method.map);
    }

    private Method readMethod() throws IOException {
        int index = in.readUnsignedShort();
        if (index < methods.size()) return methods.get(index);
        if (index > methods.size()) throw new IOException("a frame names a method that is not described");
        String signature = in.readUTF();
        String name = in.readUTF();
        String sourceFile = in.readUTF();
        NavigableMap<Integer, Integer> lines = new TreeMap<>();
        for (int left = in.readInt(); left > 0; left--)
            lines.putIfAbsent(in.readUnsignedShort(), in.readUnsignedShort());
        String className = signature.length() < 3
                ? ""
                : signature.substring(1, signature.length() - 1).replace('/', '.');
        JavaMethod named = className.isEmpty()
                ? new JavaMethod(SourceFunction.UNKNOWN, false)
                : JavaMethod.of(
                        className,
                        name,
                        sourceFile,
                        lines.isEmpty() ? null : lines.firstEntry().getValue());
        String map = mapsBySignature == null ? null : mapsBySignature.getOrDefault(signature, "");
        methods.add(new Method(named, className, name, map, lines));
        return methods.getLast();
    }
}
