package dev.hotline.store.profile.source;

import dev.hotline.store.profile.Builds;
import org.jspecify.annotations.Nullable;

/**
 * Finds the text of a file that a profile names. A server looks only in its {@link SourceRoots}, since the names come from
 * others. A command that its user runs on a capture may also open the {@link RecordedSources recorded paths}.
 */
public interface SourceFinder {
    /** {@code version} is null or empty if the samples have none, or several. Every failure is a {@link SourceFile.Missing}. */
    SourceFile find(String recordedFile, @Nullable String version);

    /** For a diff. With a version it has only the texts of that commit, and with none those on disk. */
    default Builds.Texts textsAt(String version) {
        return file ->
                find(file, version) instanceof SourceFile.Found found && (version.isEmpty() || found.isOfVersion())
                        ? found.lines()
                        : null;
    }
}
