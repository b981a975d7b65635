package dev.hotline.store.profile.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A source root to fill. */
record Folder(Path path) {
    Folder within(String name) throws IOException {
        return new Folder(Files.createDirectories(path.resolve(name)));
    }

    Folder write(String file, String text) throws IOException {
        Files.createDirectories(path.resolve(file).getParent());
        Files.writeString(path.resolve(file), text);
        return this;
    }

    /** Each file's text is its own path. */
    Folder with(String... files) throws IOException {
        for (String file : files) write(file, file);
        return this;
    }

    String git(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("git", "-c", "user.name=Ann", "-c", "user.email=a@example.com"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(path.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
        Process git = builder.redirectErrorStream(true).start();
        String out = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(git.waitFor()).as(out).isZero();
        return out;
    }

    String commit() throws Exception {
        git("init");
        git("add", ".");
        git("commit", "-m", "Change");
        return git("rev-parse", "HEAD");
    }

    SourceRoots roots(Folder... others) throws IOException {
        List<Path> paths = new ArrayList<>(List.of(path));
        for (Folder other : others) paths.add(other.path);
        return new SourceRoots(paths);
    }

    static String text(SourceFile file) {
        assertThat(file).isInstanceOf(SourceFile.Found.class);
        return String.join("|", ((SourceFile.Found) file).lines());
    }

    static String reason(SourceFile file) {
        assertThat(file).isInstanceOf(SourceFile.Missing.class);
        return ((SourceFile.Missing) file).reason();
    }
}
