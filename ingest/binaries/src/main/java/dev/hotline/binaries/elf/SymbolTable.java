package dev.hotline.binaries.elf;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.binaries.demangle.Demangler;
import dev.hotline.binaries.nativetable.FunctionSymbols;
import dev.hotline.files.bytes.Cursor;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code .symtab} or a {@code .dynsym}.
 *
 * <pre>
 *  0      4               5    6         8         16
 *  +------+---------------+----+---------+---------+-----------+
 *  | name | binding, type |    | section | address | sizeBytes |
 *  +------+---------------+----+---------+---------+-----------+
 * </pre>
 */
public final class SymbolTable {
    static final int SYMBOL_BYTES = 24;

    private static final int NO_TYPE = 0;
    private static final int FUNCTION = 2;
    private static final int INDIRECT_FUNCTION = 10;
    private static final int WEAK = 2;
    private static final int OLD_VERSION = 0x8000;
    private static final int UNDEFINED = 0;
    private static final int ABSOLUTE = 0xFFF1;

    private final byte[] symbols;
    private final byte[] strings;
    private final boolean exportsOnly;

    private SymbolTable(byte[] symbols, byte[] strings, boolean exportsOnly) {
        this.symbols = symbols;
        this.strings = strings;
        this.exportsOnly = exportsOnly;
    }

    public static boolean isIn(ElfFile file) {
        return file.sections().stream().anyMatch(section -> section.type() == Section.SYMBOLS);
    }

    /** Empty in a stripped file. */
    public static SymbolTable full(ElfFile file) {
        return requireNonNullElse(ofSection(file, Section.SYMBOLS), new SymbolTable(new byte[0], new byte[0], false));
    }

    public static SymbolTable exported(ElfFile file) {
        SymbolTable listed = ofSection(file, Section.DYNAMIC_SYMBOLS);
        if (listed != null) return listed;
        DynamicTable dynamic = new DynamicTable(file);
        return new SymbolTable(dynamic.symbols(), dynamic.strings(), true);
    }

    private static @Nullable SymbolTable ofSection(ElfFile file, int type) {
        for (Section section : file.sections()) {
            if (section.type() != type) continue;
            return new SymbolTable(
                    file.read(section), file.read(file.sections().get(section.link())), type != Section.SYMBOLS);
        }
        return null;
    }

    /** Returns how many it added. */
    public int addFunctionsTo(FunctionSymbols functions) {
        int count = 0;
        Cursor in = new Cursor(symbols, 0);
        for (int index = 0; index < symbols.length / SYMBOL_BYTES; index++) {
            int info = in.seek((long) index * SYMBOL_BYTES + 4).u8();
            int section = in.skip(1).u16();
            int type = info & 0xF;
            // Assembly often leaves its functions untyped. Among exports such a symbol is more likely a linker's mark.
            boolean mayBeCode = type == FUNCTION || type == INDIRECT_FUNCTION || (type == NO_TYPE && !exportsOnly);
            if (!mayBeCode || section == UNDEFINED || section == ABSOLUTE) continue;
            String versionedName = versionedNameOf(index);
            String name = withoutVersion(versionedName);
            // AArch64 marks the starts of code and data with $x and $d.
            if (name.isEmpty() || name.startsWith("$") || name.startsWith(".L")) continue;
            // C++ makes every inline function and template weak, and C only an alias or a default.
            boolean isAlias = type != FUNCTION
                    || (info >> 4 == WEAK && !Demangler.isMangled(name))
                    || !name.equals(versionedName);
            if (functions.add(name, in.u64(), in.u64(), info >> 4 != 0, isAlias)) count++;
        }
        return count;
    }

    /** The ELF address of the function or the variable of that name, if the file defines one. */
    public OptionalLong addressOf(String name) {
        Cursor in = new Cursor(symbols, 0);
        for (int index = 0; index < symbols.length / SYMBOL_BYTES; index++) {
            if (in.seek((long) index * SYMBOL_BYTES + 6).u16() != UNDEFINED
                    && nameOf(index).equals(name)) return OptionalLong.of(in.u64());
        }
        return OptionalLong.empty();
    }

    /** The exports that have a version other than the default. lld lists them in a full table with no mark. */
    public static Set<String> oldVersionsIn(ElfFile file) {
        byte[] versions = file.read(file.section(".gnu.version"));
        if (versions.length == 0) return Set.of();
        SymbolTable exports = exported(file);
        Set<String> names = new HashSet<>();
        Cursor in = new Cursor(versions, 0);
        for (int index = 0; index < versions.length / Short.BYTES; index++) {
            if ((in.u16() & OLD_VERSION) != 0) names.add(exports.nameOf(index));
        }
        return names;
    }

    /** The symbol's name, without its version. */
    String nameOf(int index) {
        return withoutVersion(versionedNameOf(index));
    }

    private String versionedNameOf(int index) {
        return new Cursor(strings, new Cursor(symbols, (long) index * SYMBOL_BYTES).u32()).text();
    }

    private static String withoutVersion(String name) {
        int version = name.indexOf('@');
        return version > 0 ? name.substring(0, version) : name;
    }
}
