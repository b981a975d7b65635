package dev.hotline.app.server;

import dev.hotline.app.output.Console;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.files.DataFolder;
import dev.hotline.store.history.duckdb.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** What {@code up}, {@code serve} and {@code broker} keep in {@code --data}. Each claims it before it writes. */
final class DataFolders {
    /** The broker's folder within that of {@code up}. */
    static final String KAFKA = "kafka";

    private static final List<String> OTHER_LOCKS = List.of(DuckDb.FILE_NAME, EmbeddedBroker.LOCK_NAME);

    private DataFolders() {}

    /** DuckDB's log and its folder for spills are named after its file. */
    static DataFolder forHistory(Path folder, Console console) throws IOException {
        boolean hasBroker = EmbeddedBroker.hasRunIn(folder.resolve(KAFKA));
        return claim(folder, name -> name.startsWith(DuckDb.FILE_NAME) || (hasBroker && name.equals(KAFKA)), console);
    }

    /** For a command that must not start a new one. */
    static void requireHistory(Path folder) throws IOException {
        if (!Files.isRegularFile(folder.resolve(DuckDb.FILE_NAME)))
            throw new IOException(folder + ": there is no " + DuckDb.FILE_NAME + " in it.");
    }

    static DataFolder forBroker(Path folder, Console console) throws IOException {
        EmbeddedBroker.checkFolder(folder);
        return claim(folder, _ -> true, console);
    }

    private static DataFolder claim(Path path, Predicate<String> isOwnName, Console console) throws IOException {
        DataFolder folder = DataFolder.claim(path, OTHER_LOCKS);
        try {
            folder.makePrivate(isOwnName, console::warn);
            return folder;
        } catch (IOException e) {
            folder.close();
            throw e;
        }
    }
}
