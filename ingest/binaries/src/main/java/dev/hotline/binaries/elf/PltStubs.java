package dev.hotline.binaries.elf;

import dev.hotline.binaries.nativetable.FunctionSymbols;
import dev.hotline.files.bytes.Cursor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Names the stubs through which a file calls other files' functions. No symbol does, and short calls spend time there. */
public final class PltStubs {
    public static final String SUFFIX = "@plt";

    private static final List<String> SECTIONS = List.of(".plt", ".plt.sec", ".plt.got");
    private static final long NO_SLOT = -1;
    private static final int STUB_BYTES = 16;
    private static final int END_BRANCH = 0xFA1E0FF3;
    private static final int BOUND_PREFIX = 0xF2;
    private static final int JUMP_THROUGH_SLOT = 0x25FF;

    private PltStubs() {}

    /** A separate debug file has their headers too. */
    public static List<Section> sectionsOf(ElfFile file) {
        return file.sections().stream()
                .filter(section -> SECTIONS.contains(section.name()))
                .toList();
    }

    /** Names each section after itself, for its header and for the stubs whose function is not known. */
    public static void addSectionsTo(FunctionSymbols functions, ElfFile file) {
        for (Section section : sectionsOf(file))
            functions.add(section.name(), section.address(), section.sizeBytes(), false);
    }

    public static void addTo(FunctionSymbols functions, ElfFile file) {
        SymbolTable symbols = SymbolTable.exported(file);
        Map<Long, Integer> symbolsBySlot = new HashMap<>();
        new DynamicTable(file).forEachRelocation(relocation -> {
            if (relocation.symbol() != 0) symbolsBySlot.put(relocation.address(), relocation.symbol());
        });
        addSectionsTo(functions, file);
        for (Section section : sectionsOf(file)) {
            if (!section.hasBytes()) continue;
            byte[] code = file.read(section);
            boolean isShort =
                    section.name().equals(".plt.got") && code.length >= 4 && new Cursor(code, 0).i32() != END_BRANCH;
            int stubBytes = isShort ? STUB_BYTES / 2 : STUB_BYTES;
            for (int start = 0; start + stubBytes <= code.length; start += stubBytes) {
                Cursor in = new Cursor(code, start);
                Integer symbol = symbolsBySlot.get(
                        switch (file.machine()) {
                            case ElfFile.X86_64 -> x86Slot(in, section.address());
                            case ElfFile.AARCH64 -> armSlot(in, section.address() + start);
                            default -> NO_SLOT;
                        });
                if (symbol != null)
                    functions.add(symbols.nameOf(symbol) + SUFFIX, section.address() + start, stubBytes, true);
            }
        }
    }

    /** [endbr64] [bnd] jmp *slot(%rip) */
    private static long x86Slot(Cursor in, long sectionAddress) {
        if (in.i32() != END_BRANCH) in.seek(in.at() - 4L);
        if (in.u8() != BOUND_PREFIX) in.seek(in.at() - 1L);
        return in.u16() == JUMP_THROUGH_SLOT ? sectionAddress + in.i32() + in.at() : NO_SLOT;
    }

    /** adrp x16, page; ldr x17, [x16, offset] */
    private static long armSlot(Cursor in, long stubAddress) {
        int page = in.i32();
        int load = in.i32();
        if ((page & 0x9F00001F) != 0x90000010 || (load & 0xFFC003FF) != 0xF9400211) return NO_SLOT;
        long pages = ((long) (page << 8 >> 13) << 2) | ((page >> 29) & 3);
        return (stubAddress & -4096) + (pages << 12) + ((load >> 10) & 0xFFF) * 8L;
    }
}
