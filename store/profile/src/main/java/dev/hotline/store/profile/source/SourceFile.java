package dev.hotline.store.profile.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file's text, or why there is none. */
public sealed interface SourceFile {
    /**
     * The text.
     *
     * @param lines without their ends
     * @param origin where it is from, such as a path and a commit
     * @param isOfVersion whether it is from the commit that the version names
     * @param doubt why it may not be the text that ran, or null if it is
     */
    record Found(
            List<String> lines,
            String origin,
            boolean isOfVersion,
            @Nullable String doubt) implements SourceFile {}

    /** The reason gives the cause, and what to do. */
    record Missing(String reason) implements SourceFile {}
}
