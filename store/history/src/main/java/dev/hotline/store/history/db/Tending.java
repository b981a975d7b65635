package dev.hotline.store.history.db;

import dev.hotline.model.Usage;
import java.util.List;
import java.util.function.Consumer;

/** One round of rolling up and dropping. Nothing counts before {@link #commit}. */
public interface Tending extends AutoCloseable {
    /** Of each label in a series. More than a flush has, since pods come and go. */
    int HOUR_USAGE_VALUES = 10 * Usage.MAX_VALUES;

    /**
     * One series' hour that has rows to add.
     *
     * @param snapshot for a sum since the start, its latest, which is the only one that a query of whole hours can need.
     *     A later one that has only its trees so far is pending too, since its rows come by another topic.
     * @param isHuge whether its sums could overflow. Its rows are then copied as they are.
     */
    record Pending(int hour, long series, long snapshot, boolean isHuge) {
        public RowKey key() {
            return new RowKey(Grain.HOUR, hour, series, snapshot);
        }
    }

    /** As the round began. It rolls up the commits of this one. */
    State state();

    /** Before that whole hour, in the order of their hours. */
    List<Pending> pending(int to);

    /** Adds their lines, outlines and usage. */
    void addSums(int hour, List<Pending> pending);

    /** The trees that are not yet in that hour. The action may add one. */
    void forEachTree(Pending pending, Consumer<byte[]> action);

    void addTree(Pending pending, byte[] tree);

    /** Moves the state on, and frees what is no longer kept, now or in a later round. */
    void commit(int rolledTo, int minutesFrom, int keptFrom);

    @Override
    void close();
}
