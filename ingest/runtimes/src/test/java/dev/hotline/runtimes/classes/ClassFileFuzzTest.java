package dev.hotline.runtimes.classes;

import static dev.hotline.testkit.Fuzzing.check;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.SourceFileAttribute;
import java.lang.constant.ClassDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

class ClassFileFuzzTest {
    static final class Seed {
        int count;

        void add() {
            synchronized (this) {
                count++;
            }
        }
    }

    @TempDir
    Path folder;

    @Test
    void classWithAMethodsAttributeIsNotAtHand() throws IOException {
        byte[] sound = ClassFile.of().build(ClassDesc.of("A"), type -> type.with(SourceFileAttribute.of("A.java")));
        String damaged = new String(sound, ISO_8859_1).replace("\nSourceFile", "\rStackMapTable");
        Files.writeString(folder.resolve("A.class"), damaged, ISO_8859_1);

        try (ClassFiles classes = new ClassFiles(_ -> folder)) {
            classes.use("", "classes");
            assertThat(classes.sourceFileOf("A")).isNull();
        }
    }

    static Stream<byte[]> classFile() throws IOException {
        try (InputStream in = Seed.class.getResourceAsStream("ClassFileFuzzTest$Seed.class")) {
            return Stream.of(in.readAllBytes());
        }
    }

    @MethodSource
    @FuzzTest
    void classFile(byte[] input) throws Throwable {
        Files.write(folder.resolve("A.class"), input);
        check(() -> {
            try (ClassFiles classes = new ClassFiles(_ -> folder)) {
                classes.use("", "classes");
                classes.sourceFileOf("A");
                classes.lineOfMonitorBefore("A", "add", "()V", 4, 1);
                classes.sourceMapOf("A");
                classes.inlineCallsAt("A", "add", 4, 1);
            }
        });
    }

    @Test
    void seedIsRead() throws IOException {
        Files.write(folder.resolve("A.class"), classFile().findFirst().orElseThrow());
        try (ClassFiles classes = new ClassFiles(_ -> folder)) {
            classes.use("", "classes");

            assertThat(classes.sourceFileOf("A")).isEqualTo("ClassFileFuzzTest.java");
        }
    }
}
