package dev.hotline.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(named = "hotline.quickTier", matches = "true")
class QuickTierTest {
    @Test
    void programOutsideTheJdkIsNotFoundByItsName() {
        assertThatThrownBy(() -> new ProcessBuilder("true").start()).isInstanceOf(IOException.class);
    }

    @Test
    void programOutsideTheJdkIsRefusedByItsPath(@TempDir Path folder) {
        assertThatThrownBy(() ->
                        Processes.start(folder, List.of("/bin/true"), folder.resolve("out"), folder.resolve("err")))
                .hasMessageContaining("must be marked @Live");
    }
}
