package dev.hotline.runtimes.names;

import dev.hotline.model.Limits;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import java.util.List;

/** The code in a JVM that has a name and no Java method. */
public final class VmStubs {
    /** The stub through which a virtual thread's frames return, as JDK 25 and JDK 21 name it. */
    private static final List<Code> RETURN_BARRIERS =
            List.of(named("cont_returnBarrier", Kind.STUB), named("Cont thaw return barrier", Kind.STUB));

    private VmStubs() {}

    /** A virtual thread returns to this stub where the rest of its frames are still in the heap. */
    public static boolean isReturnBarrier(Code code) {
        for (Code barrier : RETURN_BARRIERS) {
            if (code.hasTableOf(barrier)) return true;
        }
        return false;
    }

    public static Code named(String name, Kind kind) {
        // Adapters are named by a hash of their signature, which tells a reader nothing.
        String shown = name.startsWith("I2C/C2I adapters") ? "I2C/C2I adapters" : name;
        SourceFunction function = SourceFunction.named(Limits.clip(shown));
        Position all = new Position(function, null, null, null, null, kind == Kind.ADAPTER, false, null);
        return new TableBuilder(function).row(0, all).build(kind, null);
    }
}
