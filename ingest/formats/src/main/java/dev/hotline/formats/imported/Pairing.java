package dev.hotline.formats.imported;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/**
 * Finds by their names which of a profile's values count which others. Go writes each count before its amount, Datadog
 * after it, and Node's pprof writes two counts and then two amounts.
 */
final class Pairing {
    static final int NO_COUNT = -1;

    /** The places of an event's values among the profile's types. */
    record Pair(int valueAt, int countAt) {}

    private static final Pattern SAMPLES_SUFFIX = Pattern.compile("-samples?$");
    private static final Pattern COUNT_SUFFIX = Pattern.compile("-(samples?|count|objects|contentions)$");
    private static final Pattern AMOUNT_SUFFIX =
            Pattern.compile("-(time|duration|delay|wait|hold|space|size|bytes|event)$");

    /** Amounts whose names do not start as those of their counts do. */
    private static final Map<String, String> SUBJECTS_BY_AMOUNT =
            Map.of("space", "objects", "delay", "contentions", "heap-space", "heap-live", "gpu-space", "gpu-alloc");

    private final List<ValueType> types;
    private final List<String> names;
    private final boolean[] isPaired;
    private final List<Pair> pairs = new ArrayList<>();

    private Pairing(List<ValueType> types) {
        this.types = types;
        names = types.stream()
                .map(type -> type.normalized().name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        isPaired = new boolean[types.size()];
    }

    /** Each type is in one pair, and they are in the order of their values. The surest rules go first. */
    static List<Pair> of(List<ValueType> types, ValueType periodType) {
        Pairing pairing = new Pairing(types);
        for (int at = 0; at < types.size(); at++) pairing.pairByWholeName(at);
        for (int at = 0; at < types.size(); at++) pairing.pairBySubject(at);
        for (int at = 0; at < types.size(); at++) pairing.pairBareSamples(at, periodType);
        for (int at = 0; at < types.size(); at++) if (!pairing.isPaired[at]) pairing.pairs.add(new Pair(at, NO_COUNT));
        pairing.pairs.sort(Comparator.comparingInt(Pair::valueAt));
        return pairing.pairs;
    }

    /** As {@code file-io-read-size-samples} counts {@code file-io-read-size}. */
    private void pairByWholeName(int countAt) {
        String counted = SAMPLES_SUFFIX.matcher(names.get(countAt)).replaceFirst("");
        if (!counted.equals(names.get(countAt)))
            pair(countAt, at -> names.get(at).equals(counted));
    }

    /** Pairs a count with the amount of the same subject, as {@code alloc_objects} counts {@code alloc_space}. */
    private void pairBySubject(int countAt) {
        String subject = COUNT_SUFFIX.matcher(names.get(countAt)).replaceFirst("");
        pair(countAt, at -> isAmount(at) && subjectOfAmount(names.get(at)).equals(subject));
    }

    /** The converter of perf.data gives {@code cycles_event} the unit of a count. */
    private boolean isAmount(int at) {
        return !types.get(at).isCount() || names.get(at).endsWith("-event");
    }

    private static String subjectOfAmount(String name) {
        return SUBJECTS_BY_AMOUNT.getOrDefault(name, AMOUNT_SUFFIX.matcher(name).replaceFirst(""));
    }

    /** They count what the period is of. Only where no name tells do they count their neighbour. */
    private void pairBareSamples(int countAt, ValueType periodType) {
        if (!types.get(countAt).isBareSamples()) return;
        pair(countAt, at -> isAmount(at) && types.get(at).normalized().equals(periodType.normalized()));
        // Our own export gives the unit "samples" to a weight, and "count" to a count.
        pair(
                countAt,
                at -> at == countAt + 1 && (isAmount(at) || types.get(at).unit().equals(ValueType.SAMPLES)));
        pair(countAt, at -> types.size() == 2 && isAmount(at));
    }

    /** Where several amounts fit the count, the next one after it is taken. */
    private void pair(int countAt, IntPredicate fits) {
        if (isPaired[countAt] || !types.get(countAt).isCount()) return;
        for (int step = 1; step < types.size(); step++) {
            int at = (countAt + step) % types.size();
            if (isPaired[at] || !fits.test(at)) continue;
            isPaired[at] = true;
            isPaired[countAt] = true;
            pairs.add(new Pair(at, countAt));
            return;
        }
    }
}
