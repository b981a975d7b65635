package dev.hotline.testkit;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/** The project's folder, and the public test files, which are kept beside it and never in it. */
public final class Checkout {
    public static final Path HOME = Path.of(System.getProperty("hotline.home"));

    private static final Path PUBLIC_FILES = HOME.resolve("../shared");

    /** The launcher knows these words. Under CI, it takes a skip for any other reason as an error. */
    private static final String NO_PUBLIC_FILES = "the public test files are not beside the checkout";

    private Checkout() {}

    private static boolean hasPublicFiles() {
        return Files.isDirectory(PUBLIC_FILES.resolve("public")) || Files.isDirectory(PUBLIC_FILES.resolve("captures"));
    }

    /** Without the public files, this ends the test as not run. */
    public static Path publicFile(String name) {
        return hasPublicFiles() ? PUBLIC_FILES.resolve(name) : abort(NO_PUBLIC_FILES);
    }
}
