package dev.hotline.runtimes.names;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** V8's names: {@code JS:<mark><function> <script>:<line>:<column>}, and the like for its other code. */
final class V8Names {
    static final String MAGLEV = "Maglev";

    private static final Pattern SCRIPT_START = Pattern.compile(" (?=/|\\.\\.?/|node:|[a-zA-Z][\\w+.-]*+:/|data:|$)");
    private static final Pattern ACCESSOR = Pattern.compile("(get|set|bound) [^ ]++ ");
    private static final int MAX_NUMBER_DIGITS = 9;

    private V8Names() {}

    /** Returns null if the name is not V8's. */
    static @Nullable CodeName parse(String name) {
        if (name.startsWith("RegExp.< ") || name.startsWith("RegExp.> ")) {
            return named(Kind.REGEXP, null, name.substring("RegExp.< ".length()));
        }
        int colon = name.indexOf(':');
        if (colon < 0 || name.startsWith("::", colon)) return null;
        String rest = name.substring(colon + 1);
        return switch (name.substring(0, colon)) {
            case "JS", "LazyCompile", "Function", "Eval", "Script" -> function(rest);
            case "InterpretedFunction" -> located(Kind.INTERPRETED, "Ignition", rest);
            case "Builtin" -> named(Kind.BUILTIN, null, rest);
            case "BytecodeHandler" -> named(Kind.BUILTIN, "Ignition", rest);
            case "Stub", "Handler" -> named(Kind.STUB, null, rest);
            case "RegExp" -> named(Kind.REGEXP, null, rest);
            default -> null;
        };
    }

    private static CodeName named(Kind kind, @Nullable String tier, String function) {
        return new CodeName(kind, tier, SourceFunction.named(function));
    }

    private static CodeName function(String marked) {
        // An `o` before the mark is on-stack replacement, and a `'` after it is context specialization.
        int mark = marked.startsWith("o+") || marked.startsWith("o*") ? 1 : 0;
        String rest = marked.substring(Math.min(marked.length(), mark + (marked.startsWith("'", mark + 1) ? 2 : 1)));
        return switch (marked.isEmpty() ? ' ' : marked.charAt(mark)) {
            case '~' -> located(Kind.INTERPRETED, "Ignition", marked.substring(1));
            case '^' -> located(Kind.BASELINE, "Sparkplug", marked.substring(1));
            case '+' -> located(Kind.OPTIMIZED, MAGLEV, rest);
            case '*' -> located(Kind.OPTIMIZED, "TurboFan", rest);
            default -> unmarked(marked);
        };
    }

    private static CodeName unmarked(String name) {
        for (String tier : List.of("Liftoff", "TurboFan")) {
            String suffix = "-" + tier.toLowerCase(Locale.ROOT);
            if (name.endsWith(suffix))
                return named(Kind.WASM, tier, name.substring(0, name.length() - suffix.length()));
        }
        // V8 leaves the mark off a function that it has given up optimizing, which is then interpreted.
        return numberStart(name, name.length()) < 0
                ? named(Kind.UNKNOWN, null, name)
                : located(Kind.INTERPRETED, null, name);
    }

    private static CodeName located(Kind kind, @Nullable String tier, String text) {
        int last = numberStart(text, text.length());
        if (last < 0) return named(kind, tier, text.strip());
        // Old versions give a line and no column.
        int first = numberStart(text, last);
        int lastNumber = Integer.parseInt(text, last + 1, text.length(), 10);
        int line = first < 0 ? lastNumber : Integer.parseInt(text, first + 1, last, 10);
        String place = text.substring(0, first < 0 ? last : first);
        int space = spaceBeforeScript(place);
        return new CodeName(
                kind,
                tier,
                new SourceFunction(
                        place.substring(0, Math.max(space, 0)),
                        place.substring(space + 1),
                        line,
                        first < 0 ? null : lastNumber));
    }

    /** The index of the colon in a {@code :123} that ends at {@code end}, or -1. */
    private static int numberStart(String text, int end) {
        int start = end;
        while (start > 0 && text.charAt(start - 1) >= '0' && text.charAt(start - 1) <= '9') start--;
        return start > 0 && start < end && end - start <= MAX_NUMBER_DIGITS && text.charAt(start - 1) == ':'
                ? start - 1
                : -1;
    }

    /** The function and the script may each hold spaces, and nothing marks the one between them. */
    private static int spaceBeforeScript(String place) {
        int firstSpace = place.indexOf(' ');
        if (firstSpace <= 0 || firstSpace == place.lastIndexOf(' ')) return firstSpace;
        Matcher script = SCRIPT_START.matcher(place);
        if (script.find()) return script.start();
        Matcher accessor = ACCESSOR.matcher(place);
        return accessor.lookingAt() ? accessor.end() - 1 : firstSpace;
    }
}
