package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Workshop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Three commits of a program. {@code v2} has new lines above, inside and below its hot function, and one line that is far
 * slower. {@code v3} has the code of {@code v2}, moved by comments in the same three places.
 */
enum EditedProgram {
    NODE("app.js", """
            function work(rounds, p) {
              for (let i = 0, a = 1, b = 2; i < rounds; i++) {
                a = (((a * 31 + i) % p) * 17) % (p - 8);
                b = (b + i) % p;
                if (a === b + p) return a;
              }
            }
            for (let turn = 0; turn < 2000; turn++) work(20000, 1000003 + 2 * turn);
            """, 4),
    JAVA("App.java", """
            class App {
              static int work(int rounds, int p) {
                for (int i = 0, a = 1, b = 2; i < rounds; i++) {
                  a = (((a * 31 + i) % p) * 17) % (p - 8);
                  b = (b + i) % p;
                  if (a == b + p) return a;
                }
                return 0;
              }
              public static void main(String[] arguments) {
                for (int turn = 0; turn < 2000; turn++) work(20000, 1000003 + 2 * turn);
              }
            }
            """, 5);

    static final String BEFORE = "b = (b + i) % p;";

    /** A division's samples fall on the instructions after it, so the line ends with some of its own. */
    static final String AFTER = "b = ((((b + i) % p * 7 % (p - 2) * 5 % (p - 4) * 3 % (p - 6)) ^ i) * 9 >> 3) & 65535;";

    final String file;

    /** Of {@link #BEFORE} in v1. */
    final int baseLine;

    /** Of {@link #AFTER} in v2. */
    final int slowerLine;

    private final String first;

    EditedProgram(String file, String first, int baseLine) {
        this.file = file;
        this.first = first;
        this.baseLine = baseLine;
        slowerLine = baseLine + 4;
    }

    private String textOf(String version) {
        return switch (version) {
            case "v1" -> first;
            case "v2" ->
                withLines(first, "// One.\n$2// Two.\n$2if (rounds < 0) return 0;")
                        .replace(BEFORE, AFTER);
            default -> withLines(textOf("v2"), "// Three.");
        };
    }

    /** In {@code inside}, $2 stands for the indentation. */
    private static String withLines(String text, String inside) {
        return "// Above.\n"
                + text.replaceFirst("(p\\) \\{\n( +))", "$1" + inside + "\n$2")
                        .replaceFirst("(?m)^( *)(public static|for \\(let turn)", "$1// Below.\n$0");
    }

    /** Tags each version, and records it in a folder of that name. */
    void commitAndRecord(Workshop checkout, Path captures, String... versions) throws Exception {
        for (String version : versions) {
            Path source = Files.writeString(checkout.file(file), textOf(version));
            checkout.run("git init -q && git add " + file
                    + " && git -c user.name=a -c user.email=a@b commit -qm . && git tag " + version);
            List<Object> command =
                    this == NODE ? List.of("node", source) : compile(source, captures.resolve("classes"));
            try (Child recorder = Child.hotline(
                    captures,
                    Stream.concat(Stream.of("record", "--no-symbols", "--output", version, "--"), command.stream())
                            .toArray())) {
                recorder.finish().succeeded();
            }
        }
    }

    /** Returns the command that runs it. */
    private static List<Object> compile(Path source, Path classes) {
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-d", classes.toString(), source.toString()))
                .isZero();
        return List.of(Path.of(System.getProperty("java.home"), "bin", "java"), "-Xmx64m", "-cp", classes, "App");
    }
}
