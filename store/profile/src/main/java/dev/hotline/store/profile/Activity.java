package dev.hotline.store.profile;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a sample's time went to. */
public enum Activity {
    /** The program's own code, with the builtins and libraries that it called. */
    PROGRAM("program"),
    JIT_COMPILER("JIT compiler"),
    GARBAGE_COLLECTOR("garbage collector"),
    KERNEL("kernel"),
    /** In code with no name, which may be any of the others. */
    UNKNOWN("unknown");

    /** Names in V8, SpiderMonkey, HotSpot, Go and CPython. A return type may come first. */
    private static final Pattern COLLECTOR = Pattern.compile(
            "(?:\\w+ )*+(?:v8::internal::(?:Heap::(?:Collect|PerformGarbage)|Scavenge"
                    + "|(?:Minor)?Mark(?:Compact|Sweep)|(?:Concurrent|Incremental)Marking|(?:ArrayBuffer)?Sweeper|Evacuat|PageEvacuationJob"
                    + "|PointersUpdatingJob|YoungGeneration|ParallelClearingJob|MemoryAllocator::Unmapper)|cppgc::internal::(?:Marker|Sweeper)|js::gc::GCRuntime::"
                    + "|js::Nursery::collect|WorkerThread::run|GangWorker::run|ConcurrentGCThread::run|VM_(?:G1|Gen|Parallel|Serial|Z)"
                    + "|runtime\\.(?:gc(?:BgMark|Assist|Drain|Start|Mark)|bgsweep|bgscavenge|sweepone)|gc_collect|_PyGC_Collect)");

    private static final Pattern COMPILER =
            Pattern.compile("(?:\\w+ )*+(?:v8::internal::(?:compiler::|maglev::|baseline::|Compiler::"
                    + "|Optimiz\\w+(?:Dispatcher|Job|Executor)|Deoptimizer::|RegExpImpl::Compile|wasm::.*Compil)|js::jit::(?:\\w*Compile|OptimizeMIR|Generate)"
                    + "|CompileBroker::|_PyOptimizer_Optimize)");

    private final String label;

    Activity(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** What this frame shows of all beneath it, or null if that is for its callers to tell. */
    static @Nullable Activity shownBy(Site site) {
        if (site.kind() == Kind.KERNEL) return KERNEL;
        // Other profilers' files state no kinds, and give a runtime's own code lines too, so only its name tells.
        if (site.kind() != Kind.NATIVE && site.kind() != Kind.UNKNOWN) return site.isProgram() ? PROGRAM : null;
        String name = site.position().function().name();
        if (name == null) return null;
        // V8's own profiler has these two for all that is not JavaScript.
        if (name.equals("(garbage collector)")) return GARBAGE_COLLECTOR;
        if (name.equals("(program)")) return UNKNOWN;
        return COLLECTOR.matcher(name).lookingAt()
                ? GARBAGE_COLLECTOR
                : COMPILER.matcher(name).lookingAt() ? JIT_COMPILER : null;
    }
}
