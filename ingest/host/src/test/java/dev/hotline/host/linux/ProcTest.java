package dev.hotline.host.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotline.testkit.Live;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcTest {
    @TempDir
    Path folder;

    @Test
    void absoluteLinkStaysWithinTheProcesssRoot() throws IOException {
        Files.createSymbolicLink(folder.resolve("out"), Path.of("/etc/../../usr"));
        Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));

        assertThat(Proc.resolve(Path.of("/out/lib"), folder)).isEqualTo(folder.resolve("usr/lib"));
        assertThat(Proc.resolve(Path.of("/loop"), folder)).isEqualTo(folder);
    }

    @Test
    @Live
    void absoluteLinkDoesNotLeadOutOfAContainer() throws Exception {
        Files.createSymbolicLink(folder.resolve("out"), Path.of("/etc/../../usr"));
        Process child =
                new ProcessBuilder("unshare", "--map-root-user", "--mount", "sh", "-c", "echo in; exec cat").start();
        try {
            assumeTrue("in".equals(child.inputReader().readLine()), "this user may not make a namespace");

            assertThat(Proc.of((int) child.pid()).resolve(folder.resolve("out/lib")))
                    .isEqualTo(Path.of("/proc/" + child.pid() + "/root/usr/lib"));
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    @Test
    @Live
    void resolvedPathOutlivesItsProcess() throws Exception {
        Path dump = Files.writeString(folder.resolve("jit-1.dump"), "code");
        Process child = new ProcessBuilder("cat").start();

        Path resolved = Proc.of((int) child.pid()).resolve(dump);
        child.destroyForcibly().waitFor();

        assertThat(resolved).hasContent("code");
    }

    @Test
    @Live
    void processWhoseMainThreadHasExitedStillHasItsMappingsUntilItHasGone() throws Exception {
        Files.writeString(folder.resolve("a.c"), """
                #include <pthread.h>
                #include <unistd.h>
                void *idle(void *none) { pause(); }
                int main() { pthread_t thread; pthread_create(&thread, 0, idle, 0); pthread_exit(0); }
                """);
        assumeTrue(Programs.find("gcc", System.getenv()).isPresent(), "gcc is not installed");
        assertThat(new ProcessBuilder("gcc", "a.c")
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
        Process child = new ProcessBuilder(folder.resolve("a.out").toString()).start();
        Proc proc = Proc.of((int) child.pid());
        try {
            await().until(() ->
                    Files.readString(Path.of("/proc/" + child.pid() + "/maps")).isEmpty());
            assertThat(proc.isGone()).isFalse();
            assertThat(proc.mappings().toString()).contains("a.out");
        } finally {
            child.destroyForcibly().waitFor();
        }
        assertThat(proc.isGone()).isTrue();
        assertThat(proc.mappings()).isEmpty();
    }

    @Test
    void heldFileOutlivesItsNameAndGivesBackWhatWasRead() throws IOException {
        Path path = Files.writeString(folder.resolve("log"), "x".repeat(1 << 20));
        try (HeldFile file = HeldFile.open(path, folder, path)) {
            Files.delete(path);
            Files.writeString(path, "another");
            file.unlink();
            assertThat(path).hasContent("another");
            assertThat(file.endOfHole()).isZero();
            assertThat(file.release(65_536 + 5)).isTrue();
            assertThat(file.endOfHole()).isEqualTo(65_536);
            assertThat(Files.readString(file.path()))
                    .isEqualTo("x".repeat(4096) + "\0".repeat(61_440) + "x".repeat((1 << 20) - 65_536));
        }
    }
}
