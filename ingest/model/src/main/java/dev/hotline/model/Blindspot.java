package dev.hotline.model;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What an agent cannot see in a process, and the cure. It travels as the value of the process's label {@link #LABEL}. */
public enum Blindspot {
    JAVASCRIPT(
            "JavaScript has no names or lines. Give the agent --attach-node, or for columns too, start Node.js with the flags in Hotline's docs/live.md."),
    JAVASCRIPT_CLOSED(
            "JavaScript has no names or lines, and this Node.js cannot safely be attached to. Start it with the flags in Hotline's docs/live.md."),
    JAVA("Java code has no names or lines. Give the agent --attach, or start the JVM with Hotline's HotSpot agent."),
    JAVA_CLOSED(
            "Java code has no names or lines, and this JVM refuses an attach. Start it with Hotline's HotSpot agent, or without -XX:+DisableAttachMechanism."),
    PYTHON_VERSION(
            "Python code has no names or lines, since its version or build is not known. Use a release of CPython 3.11 to 3.15."),
    PYTHON_MEMORY(
            "Python code has no names or lines, since the process's memory may not be read. Run Hotline as root, or with CAP_SYS_PTRACE."),
    ERLANG("Erlang code has no names or lines. Start it with `erl +JPperf true`."),
    DOTNET(".NET code has no names. Start it with DOTNET_PerfMapEnabled=1 and DOTNET_PerfMapStubGranularity=2."),
    PHP(
            "PHP code shows as its interpreter. Only what its JIT compiles can be named, with `php -d opcache.jit_debug=0x20`.");

    public static final String LABEL = "unseen";

    public final String advice;

    Blindspot(String advice) {
        this.advice = advice;
    }

    public String labelValue() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Empty also for a value that a later release has added. */
    public static Optional<Blindspot> among(Map<String, String> labels) {
        return Stream.of(values())
                .filter(each -> each.labelValue().equals(labels.get(LABEL)))
                .findFirst();
    }
}
