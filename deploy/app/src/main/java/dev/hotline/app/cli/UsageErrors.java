package dev.hotline.app.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words the parser's errors without the values that it quotes. Any of them may be a token in the wrong place. */
public final class UsageErrors {
    private static final String HIDDEN = "***";

    private UsageErrors() {}

    public static String describe(ParameterException error, List<String> arguments) {
        if (error instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) return describe(unmatched, arguments);
        List<String> values = new ArrayList<>();
        if (error.getValue() != null) values.add(error.getValue());
        for (String argument : arguments) {
            if (!isFlag(nameIn(argument))) values.add(argument);
            else if (argument.contains("=")) values.add(argument.substring(argument.indexOf('=') + 1));
        }
        values.sort(Comparator.comparingInt(String::length).reversed());
        String message = String.valueOf(error.getMessage());
        for (String value : values) {
            message = message.replace("'" + value + "'", HIDDEN).replace("=" + value + "'", "=" + HIDDEN + "'");
        }
        return message.replaceFirst("(?s) but was .*", "");
    }

    /** Only the first is named, since those after it may be its values. */
    private static String describe(UnmatchedArgumentException error, List<String> arguments) {
        String first = error.getUnmatched().getFirst();
        String command = error.getCommandLine().getCommandSpec().qualifiedName();
        if (isFlag(nameIn(first))) return "`" + command + "` has no flag " + nameIn(first) + ".";
        // A token is longer than this.
        if (!error.getCommandLine().getSubcommands().isEmpty() && first.matches("[a-z-]{1,15}"))
            return "`" + command + "` has no command " + first + ".";
        return "`" + command + "` does not expect argument " + (arguments.lastIndexOf(first) + 1) + ".";
    }

    private static String nameIn(String argument) {
        return argument.split("=", 2)[0];
    }

    private static boolean isFlag(String word) {
        return word.matches("-[a-zA-Z]|--?[a-z][a-z_.-]{0,23}");
    }
}
