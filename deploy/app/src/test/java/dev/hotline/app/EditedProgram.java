package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.testkit.Workshop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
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

    /** The service that {@link #replayAs} sends to. */
    String replayed() {
        return name() + "-replayed";
    }

    /** Sends the program's own samples in a capture of v2, each on the line that has its text in that version. Returns their number. */
    int replayAs(String version, Path capture, HotlineProducer producer) {
        List<String> recorded = textOf("v2").lines().toList();
        List<String> wanted = textOf(version).lines().toList();
        // Comments are all that v3 adds, so the lines of code keep their order.
        Function<String, Integer> moved = line -> line.isEmpty()
                ? null
                : linesOfCode(wanted).get(linesOfCode(recorded).indexOf(Integer.valueOf(line)));
        Function<String, Integer> same = column -> column.isEmpty() ? null : Integer.valueOf(column);
        long nowNanos = System.nanoTime();
        int sampleCount = 0;
        for (Map<String, String> row :
                Run.of("analyze", capture, "--no-symbols", "--format", "tsv").rows()) {
            int charged = Integer.parseInt(row.get("charged"));
            if (charged == 0
                    || !row.get("file").endsWith(file)
                    || !row.get("function").endsWith("work")) continue;
            SourceFunction function = new SourceFunction(
                    row.get("function"),
                    row.get("file"),
                    moved.apply(row.get("function_line")),
                    same.apply(row.get("function_column")));
            // The first row is the hottest. No bound on noise is as narrow as these few samples.
            if (version.equals("v3") && sampleCount == 0) charged += 3;
            TableBuilder table = new TableBuilder(function);
            table.row(
                    0,
                    Position.at(
                            function, row.get("file"), moved.apply(row.get("line")), same.apply(row.get("column"))));
            Code code = table.build(Kind.OPTIMIZED, "");
            try (ProfiledProcess process = producer.process(
                    new ProcessLabels(replayed(), version, Map.of()), epoch -> epoch.load(nowNanos, 0x1000, 1, code))) {
                for (int count = 0; count < charged; count++)
                    process.sample(Sample.of(new Event("cpu-clock", "nanoseconds"), nowNanos + 1, 1_000_000, 0x1000));
            }
            sampleCount += charged;
        }
        return sampleCount;
    }

    private static List<Integer> linesOfCode(List<String> text) {
        return IntStream.rangeClosed(1, text.size())
                .filter(line -> !text.get(line - 1).strip().startsWith("//"))
                .boxed()
                .toList();
    }

    /** Returns the command that runs it. */
    private static List<Object> compile(Path source, Path classes) {
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-d", classes.toString(), source.toString()))
                .isZero();
        return List.of(Path.of(System.getProperty("java.home"), "bin", "java"), "-Xmx64m", "-cp", classes, "App");
    }
}
