package dev.hotline.store.history.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.store.history.History;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class UnpackedLibraryTest {
    @Test
    void openHistoryHasNoTemporaryFileThatAKillWouldLeave() throws IOException {
        try (History _ = History.inMemory()) {
            assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                    .filteredOn(mapping -> mapping.contains("libduckdb_java"))
                    .isNotEmpty()
                    .allMatch(mapping -> mapping.endsWith(" (deleted)"));
        }
    }
}
