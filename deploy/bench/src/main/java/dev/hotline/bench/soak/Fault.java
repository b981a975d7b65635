package dev.hotline.bench.soak;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** What the harness does to a running pipeline. */
enum Fault {
    KILL_IN_TRANSACTION,
    FREEZE_IN_TRANSACTION,
    KILL_WITH_CATALOG_LOCK,
    DAMAGE_STORE,
    ADD_PARTITIONS,
    KILL_BROKER,
    FILL_STORE,
    ADD_RESOLVER,
    WIPE_STORE,
    REMOVE_RESOLVER,
    KILL_RESOLVER,
    FREEZE_RESOLVER,
    FREEZE_WITH_CATALOG_LOCK,
    RESTART_BROKER,
    RESTART_ALL_RESOLVERS,
    /** Until their first batch is older than an epoch's limit. */
    HOLD_RESOLVERS_BACK;

    /** Quick, and of every sort. */
    static List<Fault> shortForm() {
        return List.copyOf(EnumSet.range(KILL_IN_TRANSACTION, REMOVE_RESOLVER));
    }

    /** Every fault comes once before any comes twice. The one that takes minutes comes only once. */
    static List<Fault> deal(int count, SplittableRandom random) {
        List<Fault> dealt = new ArrayList<>();
        while (dealt.size() < count) {
            List<Fault> deck = new ArrayList<>(List.of(values()));
            if (!dealt.isEmpty()) deck.remove(HOLD_RESOLVERS_BACK);
            Collections.shuffle(deck, random);
            dealt.addAll(deck);
        }
        return dealt.subList(0, count);
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
