package dev.hotline.runtimes.classes;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.protocol.code.Position;
import dev.hotline.runtimes.names.JavaMethod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the line that a JVM states for Kotlin's code into its true place, with the inline functions that lead there. */
public final class KotlinLines {
    private static final String UNNAMED = "<inlined>";
    private static final int MAX_PARSED_MAPS = 1024;

    private final ClassFiles classes;
    private final boolean infers;
    private final Map<String, Optional<Smap>> parsed = new HashMap<>();

    public KotlinLines(ClassFiles classes, boolean infers) {
        this.classes = classes;
        this.infers = infers;
    }

    public static boolean isKotlin(@Nullable String file) {
        return file != null && (file.endsWith(".kt") || file.endsWith(".kts"));
    }

    /**
     * Returns other languages' positions as they are. A line that cannot be checked is marked inferred, or left unknown.
     *
     * @param className with dots
     * @param statedMap the class's SMAP as the JVM gave it, empty if it has none, or null if the JVM did not say
     */
    public Position trueOf(Position stated, String className, String methodName, @Nullable String statedMap) {
        Integer line = stated.line();
        if (line == null || !isKotlin(stated.file()) || "".equals(statedMap)) return stated;
        int bytecodeIndex = requireNonNullElse(stated.bytecodeIndex(), 0);
        String text = statedMap;
        // A class that has been rebuilt since it ran has another map.
        if (text == null && classes.inlineCallsAt(className, methodName, bytecodeIndex, line) != null)
            text = classes.sourceMapOf(className);
        if ("".equals(text)) return stated;
        Smap map = text == null ? null : parse(text);
        if (map == null) return JavaMethod.doubted(stated, infers);
        Smap.Origin origin = map.originOf(line);
        if (origin == null) return moved(stated, map.ownLine(0));
        if (!origin.isInlined()) return moved(stated, origin);

        Integer callLine = map.callLineOf(line);
        Position call = moved(stated, map.ownLine(requireNonNullElse(callLine, 0)));
        List<InlineCall> calls =
                requireNonNullElse(classes.inlineCallsAt(className, methodName, bytecodeIndex, line), List.of());
        for (int i = 1; i < calls.size(); i++) {
            // A coroutine resumes in the middle of a body, and what precedes that is not its call.
            int statedCall = calls.get(i).statedLine();
            Smap.Origin within = map.originOf(statedCall);
            if (within != null && within.isInlined() && callLine != null && callLine.equals(map.callLineOf(statedCall)))
                call = inlined(within, calls.get(i - 1).name(), call);
        }
        return inlined(origin, calls.isEmpty() ? UNNAMED : calls.getLast().name(), call);
    }

    private @Nullable Smap parse(String text) {
        if (parsed.size() >= MAX_PARSED_MAPS) parsed.clear();
        return parsed.computeIfAbsent(text, _ -> Optional.ofNullable(Smap.parse(text)))
                .orElse(null);
    }

    private static Position moved(Position stated, Smap.Origin origin) {
        return new Position(
                stated.function(),
                JavaMethod.fileOf(origin.className(), origin.fileName()),
                origin.line(),
                null,
                stated.bytecodeIndex(),
                stated.hidden(),
                stated.inferred(),
                stated.inlinedInto());
    }

    private static Position inlined(Smap.Origin origin, String name, Position call) {
        return JavaMethod.of(origin.className(), name, origin.fileName(), null)
                .at(origin.line(), null, call.inferred(), call);
    }
}
