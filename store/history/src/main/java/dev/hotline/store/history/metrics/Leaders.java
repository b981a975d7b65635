package dev.hotline.store.history.metrics;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A fixed number of seats, for the keys that have had the most of late. A holder keeps its seat against a near equal. */
final class Leaders<K> {
    private static final double HALF_LIFE_MILLIS =
            (double) Duration.ofMinutes(10).toMillis();
    private static final double HOLDERS_ADVANTAGE = 1.5;
    private static final int CANDIDATES_PER_SEAT = 10;

    /** A key that has had no more for hours is forgotten. */
    private static final double MIN_SCORE = 1e-4;

    private final int seatCount;
    private final Map<K, Double> scores = new HashMap<>();
    private Set<K> holders = Set.of();
    private long lastMillis;

    Leaders(int seatCount) {
        this.seatCount = seatCount;
    }

    /** Returns those that hold the seats, with these amounts counted. */
    Set<K> elect(Map<K, Double> amounts, long nowMillis) {
        double kept = Math.pow(0.5, (double) Math.max(0, nowMillis - lastMillis) / HALF_LIFE_MILLIS);
        lastMillis = nowMillis;
        scores.replaceAll((_, score) -> score * kept);
        amounts.forEach((key, amount) -> scores.merge(key, amount, Double::sum));
        List<K> ranked = scores.entrySet().stream()
                .filter(each -> each.getValue() >= MIN_SCORE)
                .sorted(Comparator.comparingDouble(
                        each -> -each.getValue() * (holders.contains(each.getKey()) ? HOLDERS_ADVANTAGE : 1)))
                .limit((long) CANDIDATES_PER_SEAT * seatCount)
                .map(Map.Entry::getKey)
                .toList();
        scores.keySet().retainAll(new HashSet<>(ranked));
        holders = Set.copyOf(ranked.subList(0, Math.min(seatCount, ranked.size())));
        return holders;
    }
}
