package dev.hotline.formats.jfr;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.jfr.chunk.Struct;
import java.util.regex.Pattern;

/**
 * What a recording says of its JVM.
 *
 * @param pid 0 if it does not say
 * @param hasAllPositions whether it shows that all compiled code had positions between its safepoints too
 */
public record RecordedJvm(int pid, boolean hasAllPositions) {
    static final RecordedJvm UNKNOWN = new RecordedJvm(0, false);

    private static final String FLAG = "DebugNonSafepoints";
    /** These have the flag's effect, but only on what is compiled once they are loaded. */
    private static final Pattern AGENT = Pattern.compile("(?i)hotline|async-?profiler");

    static RecordedJvm of(Struct information) {
        long pid = information.type().has("pid") ? information.number("pid") : 0;
        return of(pid, textOf(information, "jvmFlags") + " " + textOf(information, "jvmArguments"));
    }

    /** {@code options} are its flags and its arguments, with spaces between them. */
    public static RecordedJvm of(long pid, String options) {
        int onAt = options.lastIndexOf("+" + FLAG);
        int offAt = options.lastIndexOf("-" + FLAG);
        boolean hasAllPositions = Math.max(onAt, offAt) >= 0
                ? onAt > offAt
                : Pattern.compile(" -").splitAsStream(options).anyMatch(RecordedJvm::loadsAgent);
        return new RecordedJvm(pid > 0 && pid <= Integer.MAX_VALUE ? (int) pid : 0, hasAllPositions);
    }

    private static boolean loadsAgent(String option) {
        // Pyroscope's starts async-profiler before the program's main method.
        if (option.startsWith("javaagent:")) return option.split("=", 2)[0].contains("pyroscope");
        if (!option.startsWith("agentpath:") && !option.startsWith("agentlib:")) return false;
        String library = option.split("=", 2)[0];
        return AGENT.matcher(library.substring(library.lastIndexOf('/') + 1)).find();
    }

    private static String textOf(Struct information, String fieldName) {
        return information.type().has(fieldName) ? requireNonNullElse(information.text(fieldName), "") : "";
    }
}
