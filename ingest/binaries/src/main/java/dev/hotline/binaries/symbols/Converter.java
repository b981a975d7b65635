package dev.hotline.binaries.symbols;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.protobuf.ByteString;
import dev.hotline.binaries.dwarf.Dwarf;
import dev.hotline.binaries.elf.DebugLinks;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.PltStubs;
import dev.hotline.binaries.elf.Section;
import dev.hotline.binaries.elf.Segment;
import dev.hotline.binaries.elf.SymbolTable;
import dev.hotline.binaries.elf.Toolchain;
import dev.hotline.binaries.golang.GoLines;
import dev.hotline.binaries.nativetable.CodeRanges;
import dev.hotline.binaries.nativetable.Extent;
import dev.hotline.binaries.nativetable.FunctionSymbols;
import dev.hotline.binaries.nativetable.NativeTableBuilder;
import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.DamagedException;
import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.MainSegment;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes one table of all that a build's files say: DWARF first, then Go's table, then symbols. */
public final class Converter {

    private final SymbolFiles files;
    private final Consumer<Warning> warnings;
    private final NativeTableBuilder table;

    private Converter(SymbolFiles files, Consumer<Warning> warnings) {
        this.files = files;
        this.warnings = warnings;
        table = new NativeTableBuilder(codeOf(files.binary().sections().isEmpty() ? files.debug() : files.binary()));
    }

    /** A part that cannot be read costs only that part, and gives a warning. */
    public static NativeTable convert(SymbolFiles files, Consumer<Warning> warnings) throws CaptureException {
        try {
            return new Converter(files, warnings).convert();
        } catch (DamagedException e) {
            throw new CaptureException(files.binary().path(), e.getMessage() + ".");
        } catch (OutOfMemoryError e) {
            // All that the conversion held is free again.
            throw new CaptureException(
                    files.debug().path(),
                    "its symbols do not fit in the heap. Give it a larger one, as with HOTLINE_JAVA_OPTS=-Xmx8g.");
        }
    }

    private static CodeRanges codeOf(ElfFile file) {
        return new CodeRanges(
                file.sections().isEmpty()
                        ? file.segments().stream()
                                .filter(Segment::isCode)
                                .map(code -> new CodeRanges.Range(code.address(), code.memoryBytes()))
                                .toList()
                        : file.sections().stream()
                                .filter(Section::isCode)
                                .map(code -> new CodeRanges.Range(code.address(), code.sizeBytes()))
                                .toList());
    }

    private NativeTable convert() {
        ElfFile binary = files.binary();
        files.all().forEach(file -> file.damage().forEach(warnings));
        int symbols = readSymbols();
        boolean mayFoldGlobals = attempt(binary, "its list of tools", true, () -> Toolchain.mayFoldGlobals(binary));
        Set<String> oldVersions =
                attempt(binary, "its list of versions", Set.of(), () -> SymbolTable.oldVersionsIn(binary));
        table.shared().findCandidates(mayFoldGlobals, oldVersions);
        Extent dwarf = attempt(files.debug(), "its DWARF", Extent.NONE, this::readDwarf);
        Extent go = binary.hasCode()
                ? attempt(binary, "Go's table", Extent.NONE, () -> GoLines.read(binary, table, warnings))
                : Extent.NONE;
        NativeTableInfo.Builder info = NativeTableInfo.newBuilder()
                .setBuildId(requireNonNullElseGet(binary.buildId(), () -> ContentId.of(binary.content())))
                .setQuality(Quality.of(dwarf, go, symbols))
                .setBaseAddress(table.code().baseAddress())
                .setFileName(Limits.clip(String.valueOf(binary.path().getFileName())));
        info.setOtelFileId(requireNonNullElse(binary.otelFileId(), ""));
        MainSegment main = Placement.mainSegmentOf(binary);
        if (main != null) info.setMainSegment(main);
        ByteString wireTable = table.encode();
        if (wireTable.size() > Limits.MAX_NATIVE_TABLE_BYTES)
            throw new DamagedException("its table is over the limit of 1 GiB");
        return NativeTable.of(info, wireTable);
    }

    private int readSymbols() {
        ElfFile binary = files.binary();
        ElfFile listing = SymbolTable.isIn(files.debug()) ? files.debug() : binary;
        FunctionSymbols symbols = table.symbols();
        int all = attempt(
                listing, "its symbol table", 0, () -> SymbolTable.full(listing).addFunctionsTo(symbols));
        int mini = all > 0
                ? 0
                : attempt(binary, "its MiniDebugInfo", 0, () -> {
                    ElfFile packed = DebugLinks.mini(binary);
                    return packed == null ? 0 : SymbolTable.full(packed).addFunctionsTo(symbols);
                });
        int exported = !binary.hasCode()
                ? 0
                : attempt(binary, "its list of exports", 0, () -> {
                    int count = all > 0 ? 0 : SymbolTable.exported(binary).addFunctionsTo(symbols);
                    PltStubs.addTo(symbols, binary);
                    return count;
                });
        if (!binary.hasCode()) PltStubs.addSectionsTo(symbols, binary);
        return all > 0
                ? Quality.ofAllSymbols(binary)
                : mini > 0 ? Quality.MINI_SYMBOLS : exported > 0 ? Quality.EXPORTED_SYMBOLS : 0;
    }

    private Extent readDwarf() {
        ElfFile debug = files.debug();
        if (!Dwarf.isIn(debug)) return Extent.NONE;
        Extent extent = Dwarf.read(debug, files.shared(), table, warnings);
        DebugLinks.Shared link = DebugLinks.shared(debug);
        if (link == null || files.shared() != null) return extent;
        warnings.accept(Warning.about(
                Warning.Kind.UNNAMED,
                debug.path(),
                "some names and paths are missing, since they are in " + link.path() + " (id " + link.id()
                        + "), which was not found. Give its folder with --symbols."));
        return extent == Extent.WHOLE ? Extent.PART : extent;
    }

    private <T> T attempt(ElfFile file, String part, T nothing, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (DamagedException | IndexOutOfBoundsException e) {
            warnings.accept(Warning.about(
                    Warning.Kind.DAMAGE, file.path(), part + " cannot be read: " + DamagedException.causeOf(e) + "."));
            return nothing;
        }
    }
}
