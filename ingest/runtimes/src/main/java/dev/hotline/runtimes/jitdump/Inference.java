package dev.hotline.runtimes.jitdump;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Works out which function an optimized row was inlined from. The row has that function's line and column, and so has
 * a row of the same function's baseline code, into which nothing is inlined.
 */
final class Inference {
    /** Nothing tells when a function dies. Past this, what is known would be too partial to go by. */
    private static final int MAX_PLACES = 1_000_000;

    private static final Owner[] NOBODY = {};

    /** One for each function. */
    private static final class Owner {
        final SourceFunction function;
        /** As its rows have it, which for an eval is more than its name says. */
        @Nullable
        String file;

        boolean hasRows;
        boolean wasInlined;
        // These two are of the table that is being mended.
        int matchCount;
        boolean isSoleMatch;

        Owner(SourceFunction function) {
            this.function = function;
            file = function.file();
        }

        long likelihoodIn(SourceFunction outer) {
            return (isSoleMatch ? 1L << 40 : 0)
                    | (long) matchCount << 2
                    | (Objects.equals(file, outer.file()) ? 2 : 0)
                    | (wasInlined ? 1 : 0);
        }
    }

    private final Long2ObjectHashMap<Owner[]> ownersByPlace = new Long2ObjectHashMap<>();
    private final Map<SourceFunction, Owner> owners = new HashMap<>();
    private int placeCount;

    /** Scattered, since neighbouring lines and columns would otherwise collide in the map. */
    private static long placeOf(int line, int column) {
        return ((long) line << Integer.SIZE | column) * 0x9E3779B97F4A7C15L;
    }

    void addStart(SourceFunction function) {
        if (function.line() == null || function.column() == null || isFull() || owners.containsKey(function)) return;
        add(placeOf(function.line(), function.column()), owners.computeIfAbsent(function, Owner::new));
    }

    void addBaseline(SourceFunction function, DebugRows rows, @Nullable String file) {
        Owner owner = owners.get(function);
        if (owner == null || owner.hasRows) return;
        owner.hasRows = true;
        owner.file = file;
        for (int row = 0; row < rows.count() && !isFull(); row++)
            add(placeOf(rows.lines[row], rows.discriminators[row]), owner);
    }

    private void add(long place, Owner owner) {
        Owner[] known = ownersByPlace.getOrDefault(place, NOBODY);
        if (Arrays.asList(known).contains(owner)) return;
        Owner[] more = Arrays.copyOf(known, known.length + 1);
        more[known.length] = owner;
        ownersByPlace.put(place, more);
        // Generated functions often share their places, and each costs a copy of the list.
        placeCount += 1 + known.length / 16;
        if (!isFull()) return;
        ownersByPlace.clear();
        ownersByPlace.compact();
        owners.clear();
    }

    private boolean isFull() {
        return placeCount > MAX_PLACES;
    }

    /** Replaces those of one table's distinct positions that are not its own function's. */
    void mend(SourceFunction outer, List<Position> positions, boolean filesAreTrue) {
        Owner own = owners.get(outer);
        Owner[][] candidates = new Owner[positions.size()][];
        Arrays.setAll(candidates, index -> foreignOwnersOf(positions.get(index), own, filesAreTrue));
        for (Owner[] some : candidates) {
            for (Owner owner : some) {
                owner.matchCount++;
                owner.isSoleMatch |= some.length == 1;
                owner.wasInlined |= owner.isSoleMatch && owner.matchCount > 1;
            }
        }
        // With no baseline code of its own to go by, one match elsewhere may be chance.
        int minMatches = own != null && own.hasRows ? 1 : 2;
        Position call = Position.somewhereIn(outer);
        for (int index = 0; index < candidates.length; index++) {
            if (candidates[index].length > 0)
                positions.set(index, likeliest(positions.get(index), candidates[index], minMatches, call));
        }
        for (Owner[] some : candidates) {
            for (Owner owner : some) {
                owner.matchCount = 0;
                owner.isSoleMatch = false;
            }
        }
    }

    private Owner[] foreignOwnersOf(Position position, @Nullable Owner own, boolean filesAreTrue) {
        if (position.line() == null || position.column() == null) return NOBODY;
        Owner[] all = ownersByPlace.getOrDefault(placeOf(position.line(), position.column()), NOBODY);
        if (filesAreTrue)
            all = Stream.of(all)
                    .filter(owner -> Objects.equals(owner.file, position.file()))
                    .toArray(Owner[]::new);
        return Arrays.asList(all).contains(own) ? NOBODY : all;
    }

    private static Position likeliest(Position stated, Owner[] candidates, int minMatches, Position call) {
        Owner best = candidates[0];
        boolean isOneFunction = true;
        boolean isOneFile = true;
        for (int i = 1; i < candidates.length; i++) {
            long lead = candidates[i].likelihoodIn(call.function()) - best.likelihoodIn(call.function());
            if (lead < 0) continue;
            isOneFunction = lead > 0;
            isOneFile = lead > 0 || (isOneFile && Objects.equals(candidates[i].file, best.file));
            best = candidates[i];
        }
        if (best.matchCount < minMatches) return stated;
        return new Position(
                isOneFunction ? best.function : SourceFunction.UNKNOWN,
                isOneFile ? best.file : null,
                stated.line(),
                stated.column(),
                null,
                /* hidden= */ false,
                /* inferred= */ true,
                call);
    }
}
