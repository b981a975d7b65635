package dev.hotline.model;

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

    /** Throws {@link IllegalArgumentException} for any other text. */
    public static Reason ofLabel(String label) {
        for (Reason reason : values()) {
            if (reason.label.equals(label)) return reason;
        }
        throw new IllegalArgumentException("'" + label + "' is not a reason that this release knows");
    }
}
