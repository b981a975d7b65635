package dev.hotline.formats.imported;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a profile's {@code drop_frames} names and its {@code keep_frames} does not. They are in Go's
 * syntax, which RE2/J matches with no backtracking. Its work is still the expression's size times the text's.
 */
public final class DroppedFrames {
    /** pprof's own expression for allocators has about 1,500 characters. */
    private static final int MAX_CHARS = 16_384;

    private static final java.util.regex.Pattern REPEAT = java.util.regex.Pattern.compile("\\{(?:\\d++,)?(\\d++),?}");

    private static final List<String> NAMES_WITH_BRACKETS = List.of("(anonymous namespace)", "operator()");

    private final ImportedProfile profile;
    private final @Nullable Pattern drop;
    private final @Nullable Pattern keep;
    private final Map<String, Boolean> answers = new HashMap<>();

    /** An expression is empty if the profile has none. */
    public DroppedFrames(String drop, String keep, ImportedProfile profile) {
        this.profile = profile;
        this.drop = drop.isEmpty() ? null : compile(drop, "drop_frames");
        this.keep = drop.isEmpty() || keep.isEmpty() ? null : compile(keep, "keep_frames");
    }

    private Pattern compile(String expression, String field) {
        // RE2/J writes out each counted repeat, and sets no limit on those within others.
        double mostChars = expression.length();
        for (Matcher repeat = REPEAT.matcher(expression); repeat.find(); )
            mostChars *= Math.max(1, Double.parseDouble(repeat.group(1)));
        String tooLarge =
                field + " is too large: with its repeats written out, it may have " + MAX_CHARS + " characters";
        if (mostChars > MAX_CHARS) throw BadProfileException.tooLarge(tooLarge);
        profile.countMatchSteps(MAX_CHARS * (long) mostChars / 16);
        try {
            return Pattern.compile("^(" + expression + ")$");
        } catch (PatternSyntaxException e) {
            throw new BadProfileException(field + " is no regular expression of Go's (" + e.getDescription() + ")");
        } catch (StackOverflowError e) {
            throw BadProfileException.tooLarge(field + " is nested too deeply");
        }
    }

    public boolean isEmpty() {
        return drop == null;
    }

    boolean has(String function) {
        if (drop == null || function.isEmpty()) return false;
        return answers.computeIfAbsent(function, _ -> {
            String name = withoutParameters(function);
            return matches(drop, name) && (keep == null || !matches(keep, name));
        });
    }

    private boolean matches(Pattern pattern, String name) {
        try {
            return pattern.matcher(new MeteredText(name, pattern.programSize(), profile))
                    .find();
        } catch (StackOverflowError e) {
            throw BadProfileException.tooLarge("drop_frames or keep_frames is nested too deeply");
        }
    }

    /** As pprof does it, which also takes off the dot that starts a name on PowerPC. */
    private static String withoutParameters(String function) {
        String name = function.startsWith(".") ? function.substring(1) : function;
        int at = 0;
        while (at < name.length()) {
            int stepChars = 1;
            for (String whole : NAMES_WITH_BRACKETS) if (name.startsWith(whole, at)) stepChars = whole.length();
            if (stepChars == 1 && name.charAt(at) == '(') break;
            at += stepChars;
        }
        return name.substring(0, at);
    }

    /** Most names fail at their first characters, so only those that the matcher reads count against the limit. */
    private record MeteredText(String text, int stepsPerChar, ImportedProfile profile) implements CharSequence {
        @Override
        public int length() {
            return text.length();
        }

        @Override
        public char charAt(int index) {
            profile.countMatchSteps(stepsPerChar);
            return text.charAt(index);
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
