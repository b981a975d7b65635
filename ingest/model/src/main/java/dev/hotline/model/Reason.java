package dev.hotline.model;

import java.util.Optional;
import java.util.stream.Stream;

/** Why a frame has no function. */
public enum Reason {
    NO_SYMBOLS("no symbols"),
    NO_CODE_AT_ADDRESS("no code at address"),
    CODE_LOST("code lost");

    private final String label;

    Reason(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    public static Optional<Reason> ofLabel(String label) {
        return Stream.of(values()).filter(reason -> reason.label.equals(label)).findAny();
    }
}
