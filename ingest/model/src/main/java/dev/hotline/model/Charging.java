package dev.hotline.model;

import dev.hotline.protocol.code.Kind;
import java.util.List;

/** What a frame does with the time that is spent beneath it. A sample is charged to one frame of its stack. */
public enum Charging {
    /** The program's code in a runtime's language. The innermost such frame takes the time of all the native code that it calls. */
    PROGRAM,
    /** Native code that is not the system's. The innermost such frame takes the time, if the stack has none of the above. */
    NATIVE,
    /** The kernel, libc or a standard library, which pass their time on to their caller. */
    SYSTEM,
    /** A runtime's stub, or code of which nothing is known. It may be the program's, so no native caller gets its time. */
    OTHER;

    public static Charging of(Site site) {
        // In another profiler's file these may be the only frames with lines, and would take the time of every stack.
        if (site.kind() == Kind.UNKNOWN && SystemCode.startsStacks(site)) return SYSTEM;
        if (site.isProgram()) return PROGRAM;
        if (site.kind() == Kind.KERNEL) return SYSTEM;
        if (site.kind() != Kind.NATIVE) return OTHER;
        return site.position().hidden() || SystemCode.includes(site) ? SYSTEM : NATIVE;
    }

    /** The index of the frame that is charged, in a stack that has its innermost first. That one is charged if no other is. */
    public static int depthIn(List<Charging> stack) {
        if (stack.contains(PROGRAM)) return stack.indexOf(PROGRAM);
        for (int depth = 0; depth < stack.size() && stack.get(depth) != OTHER; depth++) {
            if (stack.get(depth) == NATIVE) return depth;
        }
        return 0;
    }
}
