package dev.hotline.perf.track;

import dev.hotline.binaries.unwind.UnwindTable;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that programs map, and the kernel. To <em>place</em> a mapping is to give it the build id of its table of
 * symbols and its offset in that table. A mapping whose file cannot be had stays as perf reported it.
 */
public interface Binaries {
    /** Knows no file, so native frames are left as a module and an offset. */
    Binaries NONE = new Binaries() {
        @Override
        public List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings) {
            return mappings;
        }

        @Override
        public OfProgram of(Program program) {
            return mapping -> mapping;
        }
    };

    /** The binaries as one program sees them, which may be from inside a container. */
    interface OfProgram {
        /** Only asked once the program has a sample to send, so a program that is never sampled has no file opened. */
        ProcessChange.Mapping place(ProcessChange.Mapping mapping);

        /** Null if the mapped file cannot be had. Only asked for a file that a stack leads into. */
        default @Nullable UnwindTable unwindTableOf(ProcessChange.Mapping mapping) {
            return null;
        }

        /** Whether a resolver has all the symbols that it will ever get for the sample's frames. */
        default boolean haveSymbolsFor(StackSample sample) {
            return true;
        }
    }

    /** Takes all the new mappings together, since reading the kernel's symbols is slow. */
    List<ProcessChange.Mapping> placeKernel(List<ProcessChange.Mapping> mappings);

    OfProgram of(Program program);
}
