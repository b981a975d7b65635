package dev.hotline.app.local;

import dev.hotline.app.output.SourceText;
import dev.hotline.files.CaptureException;
import dev.hotline.files.RecordedFiles;
import dev.hotline.model.EventType;
import dev.hotline.perf.capture.Capture;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the commands that read a capture have in common. */
public final class Captures {

    private Captures() {}

    /** The one of that name, or with none the default. The profile then has no others. */
    static EventProfile eventOf(Profile profile, @Nullable String name, Path capture) throws IOException {
        if (profile.choices().isEmpty()) throw new CaptureException(capture, "it has no samples.");
        if (name != null) profile.keepOnly(name);
        if (profile.events().isEmpty())
            throw new CaptureException(capture, "it has no event " + name + ", only " + eventNamesOf(profile) + ".");
        return profile.events().getFirst();
    }

    public static String eventNamesOf(Profile profile) {
        return profile.choices().stream().map(EventType::name).distinct().collect(Collectors.joining(", "));
    }

    /** A capture is named after its folder, unless the user or its profile names it. */
    public static String serviceOf(Capture capture) {
        return Objects.toString(capture.folder().toAbsolutePath().normalize().getFileName(), "capture");
    }

    public static SourceText sourcesOf(Capture capture) throws IOException {
        return new SourceText(capture.recordedFolder(), capture.folder(), capture.end());
    }

    /** Its own folder and the copies in it, the one that it was recorded in, and for a JVM, which names no folders, the working one. */
    static List<Path> sourceRootsOf(Capture capture) throws IOException {
        return Stream.of(
                        capture.folder().toString(),
                        capture.folder().resolve(RecordedFiles.COPIES).toString(),
                        capture.recordedFolder(),
                        capture.hasBytecode() ? "." : null)
                .filter(Objects::nonNull)
                .map(folder -> Path.of(folder).toAbsolutePath())
                .filter(folder ->
                        Files.isDirectory(folder) && folder.normalize().getParent() != null)
                .toList();
    }

    /** Each JVM's own profiles, as taken at {@code end}. */
    public static List<MethodProfile> dated(List<MethodProfile> methods, Instant end) {
        return methods.stream()
                .map(method ->
                        method.toBuilder().setUnixMillis(end.toEpochMilli()).build())
                .toList();
    }
}
