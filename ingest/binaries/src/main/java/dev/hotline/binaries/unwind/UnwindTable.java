package dev.hotline.binaries.unwind;

import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.Section;
import dev.hotline.binaries.elf.Segment;
import dev.hotline.binaries.golang.GoFrames;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The rule for each address of one binary. A rule is worked out when a stack first needs it. For use by one thread. */
public final class UnwindTable {
    /** A long run of the TypeScript compiler meets about a third as many addresses in {@code node}. */
    private static final int MAX_RULES = 1 << 15;

    private static final int EH_FRAME_HEADER = 0x6474e550;

    private final ElfFile binary;
    private final ElfFile debug;
    private final Machine machine;
    private final long codeAddress;
    private final long codeEndAddress;
    private final @Nullable GoFrames go;
    private final List<FrameSection> sections = new ArrayList<>();
    private final Long2ObjectHashMap<FrameRule> rules = new Long2ObjectHashMap<>();
    private boolean hasReadDebugFrame;

    /** {@code debug} is the binary itself, or a file with its debug information. */
    public UnwindTable(ElfFile binary, ElfFile debug) {
        this.binary = binary;
        this.debug = debug;
        machine = binary.machine() == Machine.AARCH64.elfNumber ? Machine.AARCH64 : Machine.X86_64;
        List<Segment> code = binary.segments().stream().filter(Segment::isCode).toList();
        codeAddress = code.stream().mapToLong(Segment::address).min().orElse(0);
        codeEndAddress = code.stream()
                .mapToLong(segment -> segment.address() + segment.memoryBytes())
                .max()
                .orElse(0);
        go = unlessDamaged(() -> GoFrames.of(binary));
        add(unlessDamaged(this::readEhFrame));
    }

    /** A mapped file that is cut short under its reader throws {@link InternalError}. */
    private static <T> @Nullable T unlessDamaged(Supplier<@Nullable T> reader) {
        try {
            return reader.get();
        } catch (DamagedException | IndexOutOfBoundsException | InternalError _) {
            return null;
        }
    }

    private void add(@Nullable FrameSection section) {
        if (section != null) sections.add(section);
    }

    /** Without section headers, the table that the loader searches says where it starts. */
    private @Nullable FrameSection readEhFrame() {
        Section section = binary.section(".eh_frame");
        if (section != null) {
            MemorySegment rest = binary.loadedFrom(section.address());
            return sectionOf(
                    rest.asSlice(0, Math.clamp(section.sizeBytes(), 0, rest.byteSize())), section.address(), false);
        }
        for (Segment segment : binary.segments()) {
            if (segment.type() != EH_FRAME_HEADER) continue;
            Cursor header = new Cursor(binary.loaded(segment.address(), 16), 1);
            int encoding = header.u8();
            long address = FrameSection.readAddress(header.seek(4), encoding, segment.address());
            return sectionOf(binary.loadedFrom(address), address, false);
        }
        return null;
    }

    private @Nullable FrameSection readDebugFrame() {
        Section section = debug.section(".debug_frame");
        if (section == null || section.sizeBytes() > FrameSection.MAX_BYTES) return null;
        return sectionOf(MemorySegment.ofArray(debug.read(section)), 0, true);
    }

    private FrameSection sectionOf(MemorySegment content, long address, boolean isDebugFrame) {
        return new FrameSection(content, address, isDebugFrame, codeAddress, codeEndAddress - codeAddress);
    }

    public ElfFile binary() {
        return binary;
    }

    public boolean isFor(Machine other) {
        return binary.machine() == other.elfNumber;
    }

    /** For an ELF address. A damaged table gives {@link FrameRule#UNKNOWN}. */
    public FrameRule ruleAt(long address) {
        FrameRule rule = rules.get(address);
        if (rule != null) return rule;
        rule = unlessDamaged(() -> find(address));
        if (rule == null) rule = FrameRule.UNKNOWN;
        if (rules.size() == MAX_RULES) rules.clear();
        rules.put(address, rule);
        return rule;
    }

    private FrameRule find(long address) {
        UndescribedCode guesses = new UndescribedCode(binary, machine);
        // Go switches stacks in ways that only its frame pointers follow, so its own tables are not used.
        GoFrames.Frame inGo = go == null ? null : go.frameAt(address);
        if (inGo != null) return guesses.ruleInGo(address, inGo);
        long gapAddress = codeAddress;
        long gapEndAddress = codeEndAddress;
        for (int next = 0; next < sections.size() || addDebugFrame(); next++) {
            FrameSection.Function function = sections.get(next).functionUpTo(address);
            if (function != null && address < function.endAddress())
                return FrameProgram.ruleAt(address, function, machine);
            if (function != null) gapAddress = Math.max(gapAddress, function.endAddress());
            gapEndAddress = Math.min(gapEndAddress, sections.get(next).nextFunctionAfter(address));
        }
        return guesses.ruleAt(address, gapAddress, gapEndAddress, codeEndAddress - codeAddress);
    }

    /** It may have to be unpacked, and few binaries need it. Returns whether it was added just now. */
    private boolean addDebugFrame() {
        if (hasReadDebugFrame) return false;
        hasReadDebugFrame = true;
        int countBefore = sections.size();
        add(unlessDamaged(this::readDebugFrame));
        return sections.size() > countBefore;
    }
}
