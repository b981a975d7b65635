package dev.hotline.runtimes.names;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Limits;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a runtime's name for some code says of it. */
public record CodeName(Kind kind, @Nullable String tier, SourceFunction function) {
    private record Rule(Pattern pattern, Kind kind) {
        Rule(String regex, Kind kind) {
            this(Pattern.compile(regex, Pattern.DOTALL), kind);
        }
    }

    /** For the other runtimes; the first match wins. The groups {@code function}, {@code file} and {@code tier} are optional. */
    private static final class Rules {
        private static final String ATOM = "(?:[a-z][\\w@]*+|'(?:[^'\\\\]|\\\\.)*+')";

        static final List<Rule> ALL = List.of(
                // CPython
                new Rule("py::(?<function>[^:]*):(?<file>.*)", Kind.INTERPRETED),
                // .NET
                new Rule("stub(<\\d+>)? (?<function>.*)", Kind.STUB),
                new Rule("(?<function>.*)\\[(?<tier>QuickJitted|MinOptJitted|Tier0|InstrumentedTier)]", Kind.BASELINE),
                new Rule("(?<function>.*)\\[(?<tier>Optimized\\w*+|PreJIT|InstrumentedTierOptimized)]", Kind.OPTIMIZED),
                // Erlang. Its map puts a $ before each name, and a function's first bytes are an entry of their own.
                new Rule("\\$?(?<function>" + ATOM + ":" + ATOM + "/\\d++)(-CodeInfoPrologue)?", Kind.BASELINE),
                new Rule("\\$?(?<function>global::\\w++|[^: ]++::code(Header|Footer))", Kind.STUB),
                // PHP. A trace is named by its number, and the function and line at which it starts.
                new Rule("(JIT|jit)\\$\\$(?<function>.+)", Kind.STUB),
                new Rule("ESCAPE-\\d++-\\d++", Kind.STUB),
                new Rule("(?<tier>TRACE)-\\d++\\$(?<function>.+)\\$\\d++", Kind.OPTIMIZED),
                new Rule("JIT\\$(?<function>.+)", Kind.OPTIMIZED),
                // HotSpot. Its map does not say which compiler made a method, and both of them optimize.
                new Rule("[\\w.$\\[\\]/]++ [^ (]++\\([^()]*+\\)", Kind.OPTIMIZED));

        /** What HotSpot calls its blobs and stubs, from JDK 17 on. */
        static final List<Rule> HOTSPOT = List.of(
                new Rule("Interpreter", Kind.INTERPRETED),
                new Rule("DeoptimizationBlob", Kind.DEOPTIMIZATION),
                new Rule("UncommonTrapBlob", Kind.UNCOMMON_TRAP),
                new Rule("ExceptionBlob", Kind.EXCEPTION),
                new Rule("SafepointBlob", Kind.SAFEPOINT),
                new Rule("nep_invoker_blob", Kind.NATIVE_WRAPPER),
                new Rule("(I2C/C2I |MethodHandles )?adapters.*|native signature handlers", Kind.ADAPTER),
                new Rule(
                        "InlineCacheBuffer|.* (Temp |temporary Code)Buffer|.*scratch[_ ]buffer|Compile::.*",
                        Kind.BUFFER),
                new Rule(
                        "StubRoutines.*|.*[ _]stub|upcall_stub.*|[vi]table chunks|(Shared|C1|C2) Runtime .*",
                        Kind.STUB),
                new Rule("_\\w+_Java|resolve_\\w+_call|.* throw_exception|jni_fast_Get\\w+|cont_\\w+", Kind.STUB),
                new Rule("\\w+_barrier_\\w*slow\\w*|(load|store)_barrier_on_oop_field\\w*", Kind.STUB));
    }

    /** A name that no rule knows is kept whole, as a function of unknown kind. */
    public static CodeName parse(String fullName) {
        String name = Limits.clip(fullName);
        CodeName v8 = V8Names.parse(name);
        if (v8 != null) return v8;
        CodeName spiderMonkey = SpiderMonkeyNames.parse(name);
        if (spiderMonkey != null) return spiderMonkey;
        for (Rule rule : Rules.ALL) {
            Matcher match = rule.pattern.matcher(name);
            if (!match.matches()) continue;
            String function = requireNonNullElse(group(match, "function"), name);
            return new CodeName(
                    rule.kind, group(match, "tier"), new SourceFunction(function, group(match, "file"), null, null));
        }
        return new CodeName(kindInHotSpot(name), null, SourceFunction.named(name));
    }

    /** Of code that is no Java method. */
    public static Kind kindInHotSpot(String name) {
        for (Rule rule : Rules.HOTSPOT) {
            if (rule.pattern.matcher(name).matches()) return rule.kind;
        }
        return Kind.UNKNOWN;
    }

    private static @Nullable String group(Matcher match, String name) {
        return match.namedGroups().containsKey(name) ? match.group(name) : null;
    }

    public Code withoutLines(SourceMaps sourceMaps) {
        return new TableBuilder(sourceMaps.original(function)).build(kind, tier);
    }

    public boolean isMaglev() {
        return V8Names.MAGLEV.equals(tier);
    }
}
