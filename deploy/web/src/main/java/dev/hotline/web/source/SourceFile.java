package dev.hotline.web.source;

import java.util.List;

/** A file's text, or why there is none. */
public sealed interface SourceFile {
    /**
     * The text.
     *
     * @param lines without their ends
     * @param origin where it is from, such as a path and a commit
     */
    record Found(List<String> lines, String origin) implements SourceFile {}

    /** The reason gives the cause, and what to do. */
    record Missing(String reason) implements SourceFile {}
}
