package dev.hotline.sources.jfr;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.Writer;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.LineNumberInfo;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What JFR leaves out, from the recorded class path and this JDK. The answers can be kept with a capture. */
public final class ClassFiles implements AutoCloseable {
    private static final String KEPT_NAME = "classes.properties";
    private static final int MAX_CLASS_BYTES = 16 << 20;
    private static final byte MONITOR_ENTER = (byte) 0xc2;

    private final UnaryOperator<Path> locate;
    private final Properties answers = new Properties();
    private String classPath = "";
    private URLClassLoader finder = new URLClassLoader(new URL[0]);

    /** {@code locate} leads from an entry of the class path, which may be relative, to that file here. */
    public ClassFiles(UnaryOperator<Path> locate) {
        this.locate = locate;
    }

    public void readKept(Path capture) throws IOException {
        Path file = capture.resolve(KEPT_NAME);
        if (!Files.isRegularFile(file)) return;
        try (Reader in = Files.newBufferedReader(file)) {
            answers.load(in);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    public void keepIn(Path capture) throws IOException {
        try (Writer out = Files.newBufferedWriter(capture.resolve(KEPT_NAME))) {
            answers.store(out, null);
        }
    }

    void use(String recordedClassPath) throws IOException {
        if (recordedClassPath.equals(classPath)) return;
        classPath = recordedClassPath;
        List<URL> entries = new ArrayList<>();
        for (String entry : recordedClassPath.split(":", -1)) {
            try {
                Path here = locate.apply(Path.of(entry));
                if (Files.isDirectory(here) || Files.isRegularFile(here))
                    entries.add(here.toUri().toURL());
            } catch (InvalidPathException _) {
                // It is of another system.
            }
        }
        finder.close();
        finder = new URLClassLoader(entries.toArray(URL[]::new));
    }

    /** Null if the class is not at hand, and empty if it names none. */
    @Nullable
    String sourceFileOf(String className) {
        return answer(
                className,
                className,
                model -> model.findAttribute(Attributes.sourceFile())
                        .map(file -> file.sourceFile().stringValue())
                        .orElse(""));
    }

    /** The interpreter steps past a {@code monitorenter} before it waits. Null if the class is not at hand. */
    @Nullable
    Integer lineOfMonitorBefore(String className, String method, String descriptor, int bytecodeIndex, int statedLine) {
        String line = answer(
                className + "." + method + descriptor + "@" + bytecodeIndex,
                className,
                model -> model.methods().stream()
                        .filter(each -> each.methodName().equalsString(method)
                                && each.methodType().equalsString(descriptor))
                        .flatMap(each -> each.findAttribute(Attributes.code()).stream())
                        .filter(code -> bytecodeIndex <= code.codeLength()
                                && code.codeArray()[bytecodeIndex - 1] == MONITOR_ENTER
                                && lineAt(code, bytecodeIndex).equals(Optional.of(statedLine)))
                        .flatMap(code -> lineAt(code, bytecodeIndex - 1).stream())
                        .findFirst()
                        .orElse(statedLine)
                        .toString());
        return line == null || !line.matches("\\d{1,5}") ? null : Integer.valueOf(line);
    }

    private static Optional<Integer> lineAt(CodeAttribute code, int bytecodeIndex) {
        return code.findAttributes(Attributes.lineNumberTable()).stream()
                .flatMap(table -> table.lineNumbers().stream())
                .filter(line -> line.startPc() <= bytecodeIndex)
                .max(Comparator.comparingInt(LineNumberInfo::startPc))
                .map(LineNumberInfo::lineNumber);
    }

    private @Nullable String answer(String question, String className, Function<ClassModel, String> reader) {
        if (answers.containsKey(question)) return answers.getProperty(question);
        // This JDK's classes stand in for the recorded one's. Their files keep their names from release to release.
        try (InputStream in = finder.getResourceAsStream(className.replace('.', '/') + ".class")) {
            if (in == null) return null;
            String found = reader.apply(ClassFile.of().parse(in.readNBytes(MAX_CLASS_BYTES)));
            answers.setProperty(question, found);
            return found;
        } catch (IOException | RuntimeException unreadable) {
            // The JDK's parser promises an IllegalArgumentException, and also fails in its casts.
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        finder.close();
        classPath = "";
    }
}
