package dev.hotline.store.stress;

import dev.hotline.store.code.TableStore;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** This JVM's shared folders, which lie in the working folder until it exits. */
final class Stores {
    private static final Path HOME = Path.of("stores-" + ProcessHandle.current().pid());

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(HOME.toFile())));
    }

    private Stores() {}

    /** It has no private budget, so that no table can pass a test from the heap. */
    static synchronized TableStore open(int folder, long budgetBytes) {
        try {
            return TableStore.shared(HOME.resolve(Integer.toString(folder)), budgetBytes, 0, System.err::println);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void delete(int folder) {
        delete(HOME.resolve(Integer.toString(folder)).toFile());
    }

    private static void delete(File file) {
        File[] children = file.listFiles();
        if (children != null) for (File child : children) delete(child);
        file.delete();
    }
}
