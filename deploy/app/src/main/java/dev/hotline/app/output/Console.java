package dev.hotline.app.output;

import dev.hotline.model.Warning;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.io.Writer;
import java.util.Map;

/**
 * A command's surroundings. Results go to {@code out}, and progress and warnings to {@code err}.
 *
 * @param outBytes what lies beneath {@code out}, for a result that is no text
 * @param columns the width of the terminal that {@code out} is, or 0 if it is none
 */
public record Console(
        Map<String, String> environment,
        Reader in,
        Writer out,
        OutputStream outBytes,
        PrintStream err,
        int columns,
        boolean errIsTerminal,
        boolean styled) {
    public void warn(Warning warning) {
        warn(warning.toString());
    }

    /** For what a command has to say of its own flags and results. */
    public void warn(String message) {
        say("warning: " + message);
    }

    /** For a slow step. Only a person at a terminal is told, and the next message takes the line over. */
    public void showActivity(String message) {
        if (errIsTerminal) err.print("\r\033[K" + Text.keepEnd(Text.printable(message), 78) + "\r");
    }

    public void clearActivity() {
        showActivity("");
    }

    /** The message may hold names from a profile. */
    public void say(String message) {
        err.println((errIsTerminal ? "\r\033[K" : "") + Text.printable(message));
    }
}
