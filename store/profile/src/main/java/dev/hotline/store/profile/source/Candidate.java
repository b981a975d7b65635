package dev.hotline.store.profile.source;

import java.io.IOException;

/** A text that may be the recorded file's: a tree's file, or a source within one of its maps. */
record Candidate(Tree tree, Fit fit, String origin, Text text) {
    interface Text {
        String read() throws IOException;
    }
}
