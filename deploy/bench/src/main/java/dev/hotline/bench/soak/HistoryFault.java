package dev.hotline.bench.soak;

import dev.hotline.bench.soak.CommandNode.Moment;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** What the harness does to the servers of one history, and to its ClickHouse. The moment is that of a {@code serve}. */
enum HistoryFault implements Fault {
    KILL_SERVE(Blow.KILL_SERVE, Moment.ANY),
    KILL_SERVE_IN_INSERT(Blow.KILL_SERVE, Moment.IN_INSERT),
    KILL_SERVE_IN_GRANT(Blow.KILL_SERVE, Moment.IN_GRANT),
    KILL_SERVE_IN_PUBLICATION(Blow.KILL_SERVE, Moment.IN_PUBLICATION),
    STOP_SERVE_IN_INSERT(Blow.STOP_SERVE, Moment.IN_INSERT),
    FREEZE_SERVE_IN_INSERT(Blow.FREEZE_SERVE, Moment.IN_INSERT),
    FREEZE_SERVE_IN_GRANT(Blow.FREEZE_SERVE, Moment.IN_GRANT),
    FREEZE_SERVE_IN_PUBLICATION(Blow.FREEZE_SERVE, Moment.IN_PUBLICATION),
    KILL_DATABASE(Blow.KILL_DATABASE, Moment.ANY),
    KILL_DATABASE_IN_INSERT(Blow.KILL_DATABASE, Moment.IN_INSERT),
    KILL_DATABASE_IN_GRANT(Blow.KILL_DATABASE, Moment.IN_GRANT),
    FREEZE_DATABASE_IN_INSERT(Blow.FREEZE_DATABASE, Moment.IN_INSERT),
    FREEZE_DATABASE_IN_GRANT(Blow.FREEZE_DATABASE, Moment.IN_GRANT),
    HOLD_BACK_REPLICA(Blow.HOLD_BACK_REPLICA, Moment.ANY);

    enum Blow {
        KILL_SERVE,
        STOP_SERVE,
        FREEZE_SERVE,
        KILL_DATABASE,
        FREEZE_DATABASE,
        HOLD_BACK_REPLICA
    }

    final Blow blow;
    final Moment moment;

    HistoryFault(Blow blow, Moment moment) {
        this.blow = blow;
        this.moment = moment;
    }

    static List<HistoryFault> shortForm() {
        return List.of(KILL_SERVE_IN_GRANT, KILL_DATABASE_IN_INSERT, FREEZE_SERVE_IN_PUBLICATION);
    }

    /** With replicas, they are held back three times as often as any other fault comes. */
    static List<HistoryFault> deck(boolean hasReplicas) {
        return Stream.concat(
                        Stream.of(values()).filter(fault -> fault != HOLD_BACK_REPLICA),
                        Collections.nCopies(hasReplicas ? 3 : 0, HOLD_BACK_REPLICA).stream())
                .toList();
    }
}
