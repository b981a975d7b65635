package dev.hotline.store.profile.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs git in one folder, to read what its repository already has. */
final class Git {
    private static final int TIMEOUT_SECONDS = 20;
    /** Hashes, tags and branches. It leaves out options, and expressions such as {@code :/text} and {@code @{1}}. */
    private static final Pattern NAME = Pattern.compile("(?!.*\\.\\.)\\w[\\w.+/@-]{0,255}");

    interface Output<T> {
        T read(InputStream out) throws IOException;
    }

    private final Path folder;

    Git(Path folder) {
        this.folder = folder;
    }

    /** A folder that a repository ignores, such as a build's output, is no part of it. */
    boolean tracksFolder() throws IOException {
        for (Path above = folder; above != null; above = above.getParent()) {
            if (Files.exists(above.resolve(".git"))) {
                return above.equals(folder)
                        || run(out -> out.transferTo(OutputStream.nullOutputStream()) > 0, "ls-files");
            }
        }
        return false;
    }

    /** Returns the whole hash, or null if the version names no commit. */
    @Nullable
    String commitOf(String version) throws IOException {
        if (!NAME.matcher(version).matches()) return null;
        String hash = run(
                out -> new String(out.readAllBytes(), UTF_8).strip(),
                "rev-list",
                "--ignore-missing",
                "--max-count=1",
                "--end-of-options",
                version + "^{commit}",
                "--");
        return hash.isEmpty() ? null : hash;
    }

    /** For a version that {@link #commitOf} has found. {@code HEAD} moves as a branch does. */
    boolean isBranch(String version) throws IOException {
        String name = run(
                out -> new String(out.readAllBytes(), UTF_8).strip(),
                "-c",
                "core.warnAmbiguousRefs=false",
                "rev-parse",
                "--symbolic-full-name",
                version);
        return version.endsWith("HEAD") || !(name.isEmpty() || name.startsWith("refs/tags/"));
    }

    /** {@code output} reads to the end, or throws. */
    <T> T run(Output<T> output, String... arguments) throws IOException {
        Process git = start(arguments);
        try (InputStream out = git.getInputStream()) {
            var _ = git.onExit().orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).exceptionally(_ -> git.destroyForcibly());
            // Read apart, since git would wait on a full pipe.
            FutureTask<String> complaint = new FutureTask<>(() -> git.errorReader(UTF_8)
                    .lines()
                    .reduce((kept, line) -> line.startsWith("fatal:") ? line : kept)
                    .orElse("it was stopped, or took over " + TIMEOUT_SECONDS + " seconds"));
            Thread.ofPlatform().daemon().name("git-errors").start(complaint);
            T result = output.read(out);
            if (git.waitFor() == 0) return result;
            throw new Refusal(
                    "git cannot read %s (%s). Check that `git show VERSION` works there for this user, with no network.",
                    folder, complaint.get());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while git ran");
        } catch (ExecutionException unread) {
            throw new IOException(unread.getCause());
        } finally {
            git.destroyForcibly();
        }
    }

    private Process start(String... arguments) throws Refusal {
        List<String> command = new ArrayList<>(List.of("git", "--no-replace-objects", "-c", "core.fsmonitor=false"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        Map<String, String> environment = builder.environment();
        // GIT_DIR and the like would name another repository. Settings stay, for the sake of safe.directory.
        environment.keySet().removeIf(name -> name.startsWith("GIT_") && !name.startsWith("GIT_CONFIG"));
        // A partial clone fetches what it lacks. Older versions know only the second way to stop that.
        environment.put("GIT_NO_LAZY_FETCH", "1");
        environment.put("GIT_ALLOW_PROTOCOL", "");
        environment.put("LC_ALL", "C");
        try {
            return builder.start();
        } catch (IOException notStarted) {
            throw new Refusal("git is needed to read a version from %s. Install it. %s", folder, notStarted);
        }
    }
}
