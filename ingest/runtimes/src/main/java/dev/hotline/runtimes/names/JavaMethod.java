package dev.hotline.runtimes.names;

import dev.hotline.model.Limits;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JVM's method, under the same names whichever source tells of it.
 *
 * @param hidden left out of the VM's own stack traces
 */
public record JavaMethod(SourceFunction function, boolean hidden) {
    /** A hidden class's name ends in its address, and a lambda's in a count too. Both differ from run to run. */
    private static final Pattern HIDDEN_SUFFIX =
            Pattern.compile("(?:(?<=\\$\\$Lambda)\\$\\d+)?[./+]0x\\p{XDigit}{8,16}(?:[./]\\d+)?$");

    /** Those that the JDK annotates as hidden, which neither JVMTI nor async-profiler tells. */
    private static final Pattern HIDDEN_IN_JDK = Pattern.compile(String.join(
            "|",
            "java\\.lang\\.invoke\\.(\\w+\\$Holder|VarHandleGuards|LambdaForm\\$[A-Z]+)\\..*",
            "java\\.lang\\.invoke\\.MethodHandle\\.(linkTo\\w+|invokeBasic)",
            "java\\.lang\\.invoke\\.LambdaForm(\\$NamedFunction)?\\.(interpret\\w+|invokeWithArguments)",
            "java\\.lang\\.invoke\\.Invokers\\.checkVarHandleGenericType",
            "java\\.lang\\.invoke\\.VarForm\\.getMemberName",
            "java\\.lang\\.invoke\\.MethodHandleImpl(\\$\\w+)?\\.(asFixedArity|getTarget|guardWithCatch|isCompileConstant"
                    + "|loop|maybeStopCounting|prepend|profileBoolean|selectAlternative|tableSwitch|tryFinally)",
            "java\\.lang\\.(Thread|ScopedValue\\$Carrier)\\.runWith",
            "java\\.lang\\.VirtualThread(\\.yieldContinuation|\\$VThreadContinuation\\$1\\.run)",
            "jdk\\.internal\\.reflect\\.Direct(Method|Constructor)HandleAccessor\\.invokeImpl",
            "jdk\\.internal\\.vm\\.Continuation\\.(enter0?|yield0?|enterSpecial)"));

    /**
     * Its file is its package's path and the source file's name, as {@code shop/Cart.java}.
     *
     * @param className with dots or slashes
     */
    public static JavaMethod of(
            String className, String name, @Nullable String sourceFile, @Nullable Integer firstLine) {
        String holder = classNamed(className);
        String fullName = holder + "." + name;
        String file = sourceFile == null || sourceFile.isEmpty() ? null : fileOf(holder, sourceFile);
        return new JavaMethod(
                new SourceFunction(Limits.clip(fullName), file, firstLine, null),
                isOfHiddenClass(className)
                        || (fullName.startsWith("j")
                                && HIDDEN_IN_JDK.matcher(fullName).matches()));
    }

    public static String fileOf(String className, String sourceFile) {
        String path = className.replace('.', '/');
        return Limits.clip(path.substring(0, path.lastIndexOf('/') + 1) + sourceFile);
    }

    /** The class's name with dots, and without the parts that differ from run to run. */
    public static String classNamed(String className) {
        return (isOfHiddenClass(className) ? HIDDEN_SUFFIX.matcher(className).replaceFirst("") : className)
                .replace('/', '.');
    }

    public static boolean isOfHiddenClass(String className) {
        return className.contains("0x") && HIDDEN_SUFFIX.matcher(className).find();
    }

    public Position at(
            @Nullable Integer line, @Nullable Integer bytecodeIndex, boolean inferred, @Nullable Position inlinedInto) {
        return new Position(function, function.file(), line, null, bytecodeIndex, hidden, inferred, inlinedInto);
    }

    /** For a position that may be wrong. It is marked inferred or, with inference off, loses its line. */
    public static Position doubted(Position at, boolean infers) {
        return new Position(
                at.function(),
                at.file(),
                infers ? at.line() : null,
                null,
                at.bytecodeIndex(),
                at.hidden(),
                infers,
                at.inlinedInto());
    }

    /** Whether a table would refuse it. */
    public static boolean isInlinedTooDeep(Position at) {
        int depth = 0;
        for (Position call = at.inlinedInto(); call != null; call = call.inlinedInto()) {
            if (++depth > Limits.MAX_INLINE_DEPTH) return true;
        }
        return false;
    }
}
