package dev.hotline.store.profile.source;

import static dev.hotline.store.profile.source.Folder.reason;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.files.RecordedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedSourcesTest {
    @TempDir
    Path folder;

    private SourceFinder recordedAt(Instant time) {
        return new RecordedSources(new RecordedFiles(null, folder, time));
    }

    @Test
    void scriptHasTheLinesThatV8CountsWhereverItIsFound() throws IOException {
        String script = Files.writeString(folder.resolve("a.js"), "one\u2028two\r\nthree")
                .toString();

        for (SourceFinder finder : List.of(recordedAt(Instant.MAX), new SourceRoots(List.of(folder))))
            assertThat(finder.textsAt("").linesOf(script)).containsExactly("one", "two", "three");
    }

    @Test
    void fileThatHasChangedSinceTheRecordingHasNoText() throws IOException {
        String script = Files.writeString(folder.resolve("a.js"), "edited").toString();

        assertThat(reason(recordedAt(Instant.EPOCH).find(script, null)))
                .endsWith("a.js has changed since the recording.");
    }
}
