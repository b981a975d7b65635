package dev.hotline.resolver.setup;

/** What a check saw. Unless all is well, the text gives the cure. */
public record Finding(Level level, String text) {
    public enum Level {
        OK,
        WARNING,
        PROBLEM
    }

    public static Finding ok(String text) {
        return new Finding(Level.OK, text);
    }

    public static Finding warning(String text) {
        return new Finding(Level.WARNING, text);
    }

    public static Finding problem(String text) {
        return new Finding(Level.PROBLEM, text);
    }
}
