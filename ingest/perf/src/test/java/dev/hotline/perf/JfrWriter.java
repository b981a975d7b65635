package dev.hotline.perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotline.testkit.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes one JFR chunk with only the types that are read. The JDK's own spend 100 KB on describing theirs. */
final class JfrWriter {
    private static final int HEADER_BYTES = 68;

    /** A type's id is its index plus 2. A field that starts with * is a constant's key, and one with [ a list. */
    private static final List<String> TYPES = List.of(
            "long",
            "int",
            "float",
            "boolean",
            "java.lang.String",
            "java.lang.Thread osName:java.lang.String osThreadId:long javaName:java.lang.String",
            "java.lang.Class name:java.lang.String",
            "jdk.types.Method type:*java.lang.Class name:java.lang.String descriptor:java.lang.String modifiers:int"
                    + " hidden:boolean",
            "jdk.types.StackFrame method:*jdk.types.Method lineNumber:int bytecodeIndex:int type:java.lang.String",
            "jdk.types.StackTrace truncated:boolean frames:[jdk.types.StackFrame",
            "jdk.ExecutionSample startTime:long sampledThread:*java.lang.Thread stackTrace:*jdk.types.StackTrace",
            "jdk.JavaMonitorEnter startTime:long duration:long eventThread:*java.lang.Thread"
                    + " stackTrace:*jdk.types.StackTrace",
            "jdk.Deoptimization startTime:long method:*jdk.types.Method lineNumber:int bci:int"
                    + " compiler:java.lang.String reason:java.lang.String",
            "jdk.JVMInformation startTime:long jvmArguments:java.lang.String pid:long",
            "jdk.InitialSystemProperty startTime:long key:java.lang.String value:java.lang.String");

    static final String SETTING =
            "jdk.ActiveSetting startTime:long id:long name:java.lang.String value:java.lang.String";
    /** The fields that most events start with. */
    static final String TAKEN = " startTime:long eventThread:*java.lang.Thread stackTrace:*jdk.types.StackTrace";

    private static final int FIRST_EVENT = 10;

    private final List<String> strings = new ArrayList<>();
    private final List<String> types = new ArrayList<>(TYPES);
    private final Bytes events = new Bytes();
    private final List<byte[]> pools = new ArrayList<>();
    private int keyCount;

    /** With further events' types. Thread 1 is {@code main}. */
    JfrWriter(String... eventTypes) {
        types.addAll(List.of(eventTypes));
        pool("java.lang.Thread", values(1, "java", 7, "main"));
    }

    /** A sample, a wait for a monitor and a deoptimization, in {@code p.A.g} as inlined into {@code p.A.f}. */
    static byte[] chunk() {
        JfrWriter jfr = new JfrWriter();
        int stack = jfr.stack("p/A.g 9 1 Inlined", "p/A.f 3 2 JIT compiled");
        return jfr.add("jdk.JVMInformation", 1, "-Xmx1g", 7)
                .add("jdk.ExecutionSample", 2, 1, stack)
                .add("jdk.JavaMonitorEnter", 3, 50, 1, stack)
                .add("jdk.Deoptimization", 4, jfr.method("p/A.f"), 3, 2, "c2", "null_check")
                .toArray();
    }

    JfrWriter add(String type, Object... fields) {
        events.add(event(idOf(type), values(fields)));
        return this;
    }

    /** Needs {@link #SETTING} among the types. */
    JfrWriter set(String eventType, String name, String value) {
        return add("jdk.ActiveSetting", 0, idOf(eventType), name, value);
    }

    /** Each frame is {@code CLASS.METHOD LINE BYTECODE TYPE}, innermost first. A function with no class is native. */
    int stack(String... frames) {
        Bytes all = new Bytes();
        for (String frame : frames) {
            String[] parts = frame.split(" ", 4);
            all.add(values(method(parts[0]), Integer.valueOf(parts[1]), Integer.valueOf(parts[2]), parts[3]));
        }
        pool("jdk.types.StackTrace", values(++keyCount, 0, frames.length, all.toArray()));
        return keyCount;
    }

    int method(String name) {
        int dotAt = name.indexOf('.');
        pool("java.lang.Class", values(++keyCount, name.substring(0, Math.max(0, dotAt))));
        pool(
                "jdk.types.Method",
                values(keyCount, keyCount, name.substring(dotAt + 1), dotAt < 0 ? "()L;" : "()V", 1, 0));
        return keyCount;
    }

    JfrWriter pool(String type, byte[]... constants) {
        pools.add(values(idOf(type), constants.length, values((Object[]) constants)));
        return this;
    }

    /** Its clock ticks in nanoseconds, and it lasts a microsecond. */
    byte[] toArray() {
        byte[] constants = event(1, 0, 0, 0, 1, pools.size(), values(pools.toArray()));
        byte[] metadata = metadata();
        int constantsAt = HEADER_BYTES + events.size();
        int sizeBytes = constantsAt + constants.length + metadata.length;
        return ByteBuffer.allocate(sizeBytes)
                .putInt(0x464c5200)
                .putInt(0x00020001)
                .putLong(sizeBytes)
                .putLong(constantsAt)
                .putLong(sizeBytes - metadata.length)
                .putLong(1_700_000_000_000_000_000L)
                .putLong(1000)
                .putLong(0)
                .putLong(1_000_000_000)
                .putInt(3)
                .put(events.toArray())
                .put(constants)
                .put(metadata)
                .array();
    }

    Path writeTo(Path folder) throws IOException {
        return Files.write(folder.resolve("test.jfr"), toArray());
    }

    static int id(String type) {
        return new JfrWriter().idOf(type);
    }

    private int idOf(String type) {
        return types.stream().map(each -> each.split(" ", 2)[0]).toList().indexOf(type) + 2;
    }

    private byte[] metadata() {
        List<byte[]> classes = new ArrayList<>();
        for (String type : types) {
            List<String> words = List.of(type.split(" ", -1));
            List<byte[]> fields = words.stream().skip(1).map(this::field).toList();
            String parent = classes.size() < FIRST_EVENT ? "" : " superType jdk.jfr.Event";
            classes.add(
                    element("class", "name " + words.getFirst() + " id " + idOf(words.getFirst()) + parent, fields));
        }
        byte[] root = element(
                "root",
                "",
                List.of(element("metadata", "", classes), element("region", "locale en gmtOffset 0", List.of())));
        return event(0, 0, 0, 1, strings.size(), values(strings.toArray()), root);
    }

    private byte[] field(String field) {
        String[] parts = field.split(":[*\\[]?", 2);
        String form = field.contains("*") ? " constantPool true" : field.contains("[") ? " dimension 1" : "";
        return element("field", "name " + parts[0] + " class " + idOf(parts[1]) + form, List.of());
    }

    /** {@code attributes} has names and values in turn. */
    private byte[] element(String name, String attributes, List<byte[]> children) {
        List<String> words = attributes.isEmpty() ? List.of() : List.of(attributes.split(" ", -1));
        return values(
                indexOf(name),
                words.size() / 2,
                values(words.stream().map(this::indexOf).toArray()),
                children.size(),
                values(children.toArray()));
    }

    private int indexOf(String string) {
        if (!strings.contains(string)) strings.add(string);
        return strings.indexOf(string);
    }

    /** Its size comes first, padded to four bytes. */
    static byte[] event(Object... fields) {
        byte[] body = values(fields);
        int size = 4 + body.length;
        return new Bytes()
                .number(1, size | 0x80, size >> 7 | 0x80, size >> 14 | 0x80, size >> 21)
                .add(body)
                .toArray();
    }

    private static byte[] values(Object... values) {
        Bytes out = new Bytes();
        for (Object value : values) {
            if (value instanceof byte[] raw) out.add(raw);
            else if (value instanceof String text) out.add(values(3, text.length(), text.getBytes(UTF_8)));
            else if (value instanceof Float number)
                out.add(ByteBuffer.allocate(4).putFloat(number).array());
            else addNumber(((Number) value).longValue(), out);
        }
        return out.toArray();
    }

    /** Seven bits a byte, but for the ninth, which has eight. */
    private static void addNumber(long number, Bytes out) {
        long rest = number;
        for (int count = 0; count < 8 && rest >>> 7 != 0; count++, rest >>>= 7) out.number(1, rest | 0x80);
        out.number(1, rest);
    }
}
