package dev.hotline.runtimes.names;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SpiderMonkey's names: {@code <tier>: <function> (<script>:<line>:<column>)}, and the like for its other code. */
final class SpiderMonkeyNames {
    private static final Pattern PLACE_END = Pattern.compile(":(\\d{1,9}):(\\d{1,9})\\)\\z");
    private static final Pattern SCRIPT_START = Pattern.compile(" \\((?=/|[a-zA-Z][\\w+.-]*+:)");
    private static final Pattern WASM_END = Pattern.compile("(?: \\[(baseline|optimized)])? \\(WASM:\\d++\\)\\z");
    private static final String WASM_FUNCTION = ": Function ";

    private SpiderMonkeyNames() {}

    /** Returns null if the name is not SpiderMonkey's. */
    static @Nullable CodeName parse(String name) {
        int colon = name.indexOf(": ");
        if (colon < 0) return bare(name);
        String prefix = name.substring(0, colon);
        String rest = name.substring(colon + ": ".length());
        return switch (prefix) {
            case "Ion" -> located(Kind.OPTIMIZED, prefix, rest);
            case "Baseline" -> located(Kind.BASELINE, prefix, rest);
            case "Interpreter", "BaselineInterpreter" -> located(Kind.INTERPRETED, prefix, rest);
            case "IonIC" -> ionCache(rest);
            case "BaselineIC", "BaselineICFallback" -> named(Kind.STUB, prefix, rest);
            case "BlinterpOp" -> named(Kind.BUILTIN, "BaselineInterpreter", rest);
            case "Trampoline", "VMWrapper" -> named(Kind.STUB, null, name);
            case "Wasm" -> wasm(Kind.WASM, rest);
            case "WasmTrampoline" -> wasm(Kind.STUB, rest);
            default -> null;
        };
    }

    private static @Nullable CodeName bare(String name) {
        return switch (name) {
            case "RegExp" -> named(Kind.REGEXP, null, name);
            case "BaselineInterpreter" -> named(Kind.BUILTIN, name, name);
            case "RegExpMatcherStub",
                    "RegExpSearcherStub",
                    "RegExpExecMatchStub",
                    "RegExpExecTestStub",
                    "StringConcatStub" -> named(Kind.STUB, null, name);
            default -> null;
        };
    }

    private static CodeName named(Kind kind, @Nullable String tier, String function) {
        return new CodeName(kind, tier, SourceFunction.named(function));
    }

    /** {@code <stub> : <function> (<place>)}. The stub serves one spot of that function, so it counts as its code. */
    private static CodeName ionCache(String text) {
        int stubEnd = text.indexOf(" : ");
        return stubEnd < 0
                ? named(Kind.STUB, "IonIC", text)
                : located(Kind.OPTIMIZED, "IonIC", text.substring(stubEnd + " : ".length()));
    }

    private static CodeName located(Kind kind, String tier, String text) {
        Matcher end = PLACE_END.matcher(text);
        int open = scriptStart(text);
        if (open < 0 || !end.find(open)) return named(kind, tier, functionName(text));
        return new CodeName(
                kind,
                tier,
                new SourceFunction(
                        functionName(text.substring(0, open)),
                        text.substring(open + " (".length(), end.start()),
                        Integer.valueOf(end.group(1)),
                        Integer.valueOf(end.group(2))));
    }

    /** The function and the script may each hold brackets, so one before a path or a URL is preferred. */
    private static int scriptStart(String text) {
        Matcher script = SCRIPT_START.matcher(text);
        return script.find() ? script.start() : text.indexOf(" (");
    }

    /** A star stands for a function with no name, and for a script's top level. */
    private static String functionName(String text) {
        return text.equals("*") ? "" : text;
    }

    /** {@code <file>: Function <function> [<tier>] (WASM:<index>)}. */
    private static @Nullable CodeName wasm(Kind kind, String text) {
        int fileEnd = text.indexOf(WASM_FUNCTION);
        if (fileEnd < 0) return null;
        String file = text.substring(0, fileEnd);
        String function = text.substring(fileEnd + WASM_FUNCTION.length());
        String tier = null;
        Matcher end = WASM_END.matcher(function);
        if (end.find()) {
            if (end.group(1) != null) tier = end.group(1).equals("baseline") ? "Baseline" : "Ion";
            function = function.substring(0, end.start());
        }
        return new CodeName(kind, tier, new SourceFunction(function, file, null, null));
    }
}
