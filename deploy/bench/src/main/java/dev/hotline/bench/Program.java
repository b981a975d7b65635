package dev.hotline.bench;

import dev.hotline.model.Limits;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Gatherers;

/**
 * A snapshot whose frames are offsets into its code, so that a process can put that code anywhere. Its stacks are those
 * after the first third, in which a JIT warms up, less in the uniform fleet any with a frame in no code. Its code is theirs, and all that was
 * live at the end.
 */
final class Program {
    /** Stands for all that is not JIT code. Its offsets are addresses, and move only with the whole process. */
    static final int IN_A_FILE = -1;

    /** Innermost first. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Stack(int[] entries, long[] offsets) {}

    /** Mappings of files, and loads within them, such as V8's builtins. */
    final List<CodeEvent> fixed = new ArrayList<>();

    /** The sampled ones come first. */
    final List<CodeEvent> entries = new ArrayList<>();

    final FleetKind kind;
    final int sampledEntryCount;
    /** False for an interpreter, whose entries never change. */
    final boolean compiles;

    final List<Stack> stacks = new ArrayList<>();
    final List<NativeTable> symbols;

    private final List<CodeEvent> files;
    private final NavigableMap<Long, CodeEvent> live = new TreeMap<>();
    private final IdentityHashMap<CodeEvent, Integer> numbers = new IdentityHashMap<>();

    Program(Snapshot snapshot) {
        this(snapshot, FleetKind.UNIFORM);
    }

    Program(Snapshot snapshot, FleetKind kind) {
        this.kind = kind;
        symbols = snapshot.symbols();
        files = snapshot.code().stream()
                .filter(event -> !event.getMapping().getModule().isEmpty())
                .toList();
        Deque<CodeEvent> changes = new ArrayDeque<>(snapshot.code());
        for (PlainStack stack : snapshot.stacks()
                .subList(snapshot.stacks().size() / 3, snapshot.stacks().size())) {
            while (!changes.isEmpty() && changes.element().getTimeNanos() <= stack.timeNanos()) apply(changes.remove());
            add(stack.addresses());
        }
        sampledEntryCount = entries.size();
        live.values().forEach(this::numberOf);
        compiles = entries.stream().anyMatch(entry -> entry.getLoad().getKind() == CodeKind.CODE_KIND_OPTIMIZED);
    }

    /** Leaves it that many JIT entries, and no loads within files. The sampled ones all stay, and any more are repeats. */
    Program resize(int entryCount) {
        fixed.removeIf(CodeEvent::hasLoad);
        int recordedCount = entries.size();
        if (recordedCount == 0) return this;
        while (entries.size() > Math.max(entryCount, sampledEntryCount)) entries.removeLast();
        while (entries.size() < entryCount) entries.add(entries.get(entries.size() % recordedCount));
        return this;
    }

    /** Few stacks that together have a frame in every sampled entry and file, and in every sampled load within a file. */
    List<Stack> coveringStacks() {
        NavigableSet<Long> starts = new TreeSet<>();
        fixed.forEach(event -> starts.add(event.getAddress()));
        Map<Object, Stack> frames = new LinkedHashMap<>();
        for (Stack stack : stacks) {
            for (int depth = 0; depth < stack.entries.length; depth++) {
                int entry = stack.entries[depth];
                Object code = entry == IN_A_FILE ? starts.floor(stack.offsets[depth]) : (Object) entry;
                if (!frames.containsKey(code))
                    frames.put(code, new Stack(new int[] {entry}, new long[] {stack.offsets[depth]}));
            }
        }
        return frames.values().stream()
                .gather(Gatherers.windowFixed(Limits.MAX_STACK_DEPTH))
                .map(some -> new Stack(
                        some.stream().mapToInt(frame -> frame.entries[0]).toArray(),
                        some.stream().mapToLong(frame -> frame.offsets[0]).toArray()))
                .toList();
    }

    private boolean isInFile(long address) {
        return files.stream().anyMatch(file -> PlainSpace.covers(file, address));
    }

    private void apply(CodeEvent event) {
        if (isInFile(event.getAddress())) {
            if (event.hasLoad() || !event.getMapping().getModule().isEmpty()) fixed.add(event);
        } else if (!event.hasMapping()) {
            live.headMap(event.getAddress() + event.getSizeBytes(), false).descendingMap().values().stream()
                    .takeWhile(old -> old.getAddress() + old.getSizeBytes() > event.getAddress())
                    .toList()
                    .forEach(old -> live.remove(old.getAddress()));
            if (event.hasLoad()) live.put(event.getAddress(), event);
        }
    }

    private void add(long[] addresses) {
        Stack stack = new Stack(new int[addresses.length], addresses.clone());
        for (int depth = 0; depth < addresses.length; depth++) {
            Map.Entry<Long, CodeEvent> floor = live.floorEntry(addresses[depth]);
            if (floor != null && PlainSpace.covers(floor.getValue(), addresses[depth])) {
                stack.entries[depth] = numberOf(floor.getValue());
                stack.offsets[depth] -= floor.getKey();
            } else if (kind == FleetKind.EVERYDAY || isInFile(addresses[depth])) {
                stack.entries[depth] = IN_A_FILE;
            } else {
                return;
            }
        }
        stacks.add(stack);
    }

    private int numberOf(CodeEvent load) {
        return numbers.computeIfAbsent(load, _ -> {
            entries.add(load);
            return entries.size() - 1;
        });
    }
}
