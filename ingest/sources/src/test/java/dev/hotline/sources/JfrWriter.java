package dev.hotline.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Writes one JFR chunk with only the types that are read. The JDK's own spend 100 KB on describing theirs. */
final class JfrWriter {
    private static final int HEADER_BYTES = 68;

    /** A type's id is its index plus 2. A field that starts with * is a constant's key, and one with [ a list. */
    private static final List<String> TYPES = List.of(
            "long",
            "int",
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
            "jdk.JVMInformation startTime:long jvmArguments:java.lang.String pid:long");

    private static final int FIRST_EVENT = 9;

    private final List<String> strings = new ArrayList<>();

    private JfrWriter() {}

    /** A sample, a wait for a monitor and a deoptimization, in {@code p.A.g} as inlined into {@code p.A.f}. */
    static byte[] chunk() {
        byte[] events = new Bytes()
                .add(event(id("jdk.JVMInformation"), 1, "-Xmx1g", 7))
                .add(event(id("jdk.ExecutionSample"), 2, 1, 1))
                .add(event(id("jdk.JavaMonitorEnter"), 3, 50, 1, 1))
                .add(event(id("jdk.Deoptimization"), 4, 1, 3, 2, "c2", "null_check"))
                .toArray();
        byte[] threads = values(id("java.lang.Thread"), 1, 1, "java", 7, "main");
        byte[] classes = values(id("java.lang.Class"), 1, 1, "p/A");
        byte[] methods = values(id("jdk.types.Method"), 2, 1, 1, "f", "()V", 1, 0, 2, 1, "g", "()V", 1, 0);
        byte[] stacks = values(id("jdk.types.StackTrace"), 1, 1, 0, 2, 2, 9, 1, "Inlined", 1, 3, 2, "JIT compiled");
        byte[] constants = event(1, 0, 0, 0, 1, 4, threads, classes, methods, stacks);
        byte[] metadata = new JfrWriter().metadata();
        int constantsAt = HEADER_BYTES + events.length;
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
                .put(events)
                .put(constants)
                .put(metadata)
                .array();
    }

    static int id(String type) {
        return TYPES.stream().map(each -> each.split(" ", 2)[0]).toList().indexOf(type) + 2;
    }

    private byte[] metadata() {
        List<byte[]> types = new ArrayList<>();
        for (String type : TYPES) {
            List<String> words = List.of(type.split(" ", -1));
            List<byte[]> fields = words.stream().skip(1).map(this::field).toList();
            String parent = types.size() < FIRST_EVENT ? "" : " superType jdk.jfr.Event";
            types.add(element("class", "name " + words.getFirst() + " id " + id(words.getFirst()) + parent, fields));
        }
        byte[] root = element(
                "root",
                "",
                List.of(element("metadata", "", types), element("region", "locale en gmtOffset 0", List.of())));
        return event(0, 0, 0, 1, strings.size(), values(strings.toArray()), root);
    }

    private byte[] field(String field) {
        String[] parts = field.split(":[*\\[]?", 2);
        String form = field.contains("*") ? " constantPool true" : field.contains("[") ? " dimension 1" : "";
        return element("field", "name " + parts[0] + " class " + id(parts[1]) + form, List.of());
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
