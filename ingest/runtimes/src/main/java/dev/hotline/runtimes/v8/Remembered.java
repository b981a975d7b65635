package dev.hotline.runtimes.v8;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Nothing tells when a function or a script dies, so those that were used longest ago are forgotten. Those of the
 * program's files are counted apart, so that a stream of evals does not push them out.
 */
final class Remembered<K, V> {
    private final SequencedMap<K, V> ofFiles = new LinkedHashMap<>(64, 0.75f, true);
    private final SequencedMap<K, V> others = new LinkedHashMap<>(64, 0.75f, true);
    private final int maxCountOfEach;
    private final Predicate<V> isOfFile;

    Remembered(int maxCountOfEach, Predicate<V> isOfFile) {
        this.maxCountOfEach = maxCountOfEach;
        this.isOfFile = isOfFile;
    }

    void put(K key, V value) {
        remove(key);
        SequencedMap<K, V> known = isOfFile.test(value) ? ofFiles : others;
        known.put(key, value);
        if (known.size() > maxCountOfEach) known.pollFirstEntry();
    }

    @Nullable
    V get(K key) {
        V value = ofFiles.get(key);
        return value != null ? value : others.get(key);
    }

    @Nullable
    V remove(K key) {
        V value = ofFiles.remove(key);
        return value != null ? value : others.remove(key);
    }

    /** A copy, with those of files first. */
    Map<K, V> all() {
        Map<K, V> all = new LinkedHashMap<>(ofFiles);
        all.putAll(others);
        return all;
    }
}
