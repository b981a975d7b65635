package dev.hotline.runtimes.classes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a JVM's frames leave out, from the recorded class path and this JDK. The answers can be kept with a capture. Classes
 * are named with dots. Closing it lets go of the jars, and it can then be used again.
 */
public final class ClassFiles implements AutoCloseable {
    private static final String KEPT_NAME = "classes.properties";
    private static final byte MONITOR_ENTER = (byte) 0xc2;

    private final ClassPath classPath;
    private final Properties answers = new Properties();

    /** {@code locate} leads from an entry of the class path, which may be relative, to that file here. */
    public ClassFiles(UnaryOperator<Path> locate) {
        classPath = new ClassPath(locate);
    }

    private ClassFiles() {
        classPath = new ClassPath(null);
    }

    /** For a recording from elsewhere. No file that it names is opened. */
    public static ClassFiles ofThisJdk() {
        return new ClassFiles();
    }

    /** Knows what was read from class files as the capture was made, which the capture keeps. */
    public static ClassFiles ofCapture(Path folder) throws IOException {
        ClassFiles classes = new ClassFiles(entry -> Files.exists(entry) ? entry : folder.resolve(entry));
        Path file = folder.resolve(KEPT_NAME);
        if (!Files.isRegularFile(file)) return classes;
        try (Reader in = Files.newBufferedReader(file)) {
            classes.answers.load(in);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
        return classes;
    }

    public void keepIn(Path capture) throws IOException {
        if (answers.isEmpty()) return;
        try (Writer out = Files.newBufferedWriter(capture.resolve(KEPT_NAME))) {
            answers.store(out, null);
        }
    }

    /** The working folder is empty if it is not known. */
    public void use(String workingFolder, String recordedClassPath) {
        classPath.use(workingFolder, recordedClassPath);
    }

    /** Null if the class is not at hand, and empty if it names none. */
    public @Nullable String sourceFileOf(String className) {
        return answer(
                className,
                className,
                model -> model.findAttribute(Attributes.sourceFile())
                        .map(file -> file.sourceFile().stringValue())
                        .orElse(""));
    }

    /** Null if the class is not at hand, and empty if it has no SMAP. */
    @Nullable
    String sourceMapOf(String className) {
        return answer(
                className + "/smap",
                className,
                model -> model.findAttribute(Attributes.sourceDebugExtension())
                        .map(map -> new String(map.contents(), UTF_8))
                        .orElse(""));
    }

    /** Null if the class is not at hand, or does not have that line there. */
    @Nullable
    List<InlineCall> inlineCallsAt(String className, String method, int bytecodeIndex, int statedLine) {
        String calls = answer(
                className + "." + method + "@" + bytecodeIndex + "/" + statedLine,
                className,
                model -> codeOf(model, method, null)
                        .filter(code -> LineTable.couldGive(code, bytecodeIndex, statedLine))
                        .findFirst()
                        .map(code -> InlineCall.format(InlineCall.around(code, bytecodeIndex)))
                        .orElse(null));
        return calls == null ? null : InlineCall.parse(calls);
    }

    /** The interpreter steps past a {@code monitorenter} before it waits. Null if the class is not at hand. */
    public @Nullable Integer lineOfMonitorBefore(
            String className, String method, String descriptor, int bytecodeIndex, int statedLine) {
        String line = answer(
                className + "." + method + descriptor + "@" + bytecodeIndex,
                className,
                model -> codeOf(model, method, descriptor)
                        .filter(code -> LineTable.couldGive(code, bytecodeIndex, statedLine)
                                && code.codeArray()[bytecodeIndex - 1] == MONITOR_ENTER)
                        .flatMap(code -> LineTable.lineAt(code, bytecodeIndex - 1).stream())
                        .findFirst()
                        .orElse(statedLine)
                        .toString());
        return line == null || !line.matches("\\d{1,5}") ? null : Integer.valueOf(line);
    }

    private static Stream<CodeAttribute> codeOf(ClassModel model, String method, @Nullable String descriptor) {
        return model.methods().stream()
                .filter(each -> each.methodName().equalsString(method)
                        && (descriptor == null || each.methodType().equalsString(descriptor)))
                .flatMap(each -> each.findAttribute(Attributes.code()).stream());
    }

    private @Nullable String answer(String question, String className, Function<ClassModel, @Nullable String> reader) {
        if (answers.containsKey(question)) return answers.getProperty(question);
        try {
            ClassModel model = classPath.find(className);
            String found = model == null ? null : reader.apply(model);
            if (found != null) answers.setProperty(question, found);
            return found;
        } catch (IOException | RuntimeException unreadable) {
            // The JDK's parser promises an IllegalArgumentException, and also fails in its casts.
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        classPath.close();
    }
}
