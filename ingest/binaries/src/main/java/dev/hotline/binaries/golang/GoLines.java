package dev.hotline.binaries.golang;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.nativetable.CodeRanges;
import dev.hotline.binaries.nativetable.Extent;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Warning;
import java.util.List;
import java.util.function.Consumer;

/** Adds a Go program's own table to its native table, function by function. */
public final class GoLines {
    private static final List<String> MARKS = List.of(".go.buildinfo", ".gopclntab", ".note.go.buildid");

    private GoLines() {}

    public static boolean isMarkedIn(ElfFile file) {
        return MARKS.stream().anyMatch(name -> file.section(name) != null);
    }

    /** Returns how much it could read. Throws {@link DamagedException} if the table's start cannot be read. */
    public static Extent read(ElfFile file, NativeTableBuilder builder, Consumer<Warning> warnings) {
        ModuleData module = isMarkedIn(file) || file.sections().isEmpty() ? ModuleData.find(file) : null;
        if (module == null) {
            if (file.section(".gopclntab") == null) return Extent.NONE;
            throw new DamagedException("the runtime's record of it cannot be found");
        }
        FunctionTable table = new FunctionTable(file.loaded(module.headerAddress(), Long.MAX_VALUE));
        CallTrees trees = CallTrees.find(file, module, table);
        CodeRanges code = builder.code();
        int skipped = 0;
        Warning first = null;
        for (int index = 0; index < table.functionCount; index++) {
            try {
                int start = code.offsetOf(module.textAddress() + table.entryOffset(index));
                int sizeBytes = code.endOffsetOf(module.textAddress() + table.entryOffset(index + 1)) - start;
                if (start == CodeRanges.NOT_CODE || sizeBytes <= 0) continue;
                new GoFunction(table, trees, index, start, sizeBytes, builder.columns()).addTo(builder, sizeBytes);
            } catch (DamagedException | IndexOutOfBoundsException e) {
                if (skipped++ == 0)
                    first = Warning.at(
                            Warning.Kind.DAMAGE,
                            file.path(),
                            "function " + index + " of Go's table",
                            "it is skipped, since " + DamagedException.causeOf(e));
            }
        }
        if (first == null) return Extent.WHOLE;
        warnings.accept(first.followedBy(". Functions skipped: " + skipped + " of " + table.functionCount + "."));
        return skipped < table.functionCount ? Extent.PART : Extent.NONE;
    }
}
