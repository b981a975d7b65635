package dev.hotline.app;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** The JVMs that tests profile, and the programs under {@code programs/java}. */
final class Jdks {
    static final Path AGENTS = Run.HOME.resolve("target/jvm-agent");

    private Jdks() {}

    static Path home(int release) {
        Path home = release == 25
                ? Path.of(System.getProperty("java.home"))
                : Run.HOME.resolve("target/runtimes/jdk17/lib/jvm");
        assumeTrue(Files.isDirectory(home), "JDK 17 is not in target/runtimes, where .ci/run puts it");
        return home;
    }

    /** With a capped heap, and the programs on its class path. */
    static String java(int release) {
        return home(release).resolve("bin/java") + " -Xmx128m -cp classes";
    }

    static Workshop withPrograms(Path folder) throws IOException, InterruptedException {
        Workshop shop = Workshop.in(folder);
        shop.run("perf --version && cc --version");
        String files = shop.run("ls \"$PWD\"/*.java").strip();
        String[] arguments = ("--release\n17\n-d\n" + shop.file("classes") + "\n" + files).split("\n", -1);
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0)
            throw new IOException("javac failed");
        return shop;
    }

    /** The number of the line that ends in that comment. */
    static String lineOf(Workshop shop, String file, String comment) throws IOException, InterruptedException {
        return shop.run("grep -n '// " + comment + "$' " + file + " | cut -d: -f1")
                .strip();
    }
}
