package dev.hotline.store.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.resolver.settings.Accounts;
import dev.hotline.resolver.settings.Quotas;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** Two threads that each meet a new service share the room for one. */
@JCStressTest
@Outcome(
        id = {"true, false, true", "false, true, true"},
        expect = ACCEPTABLE,
        desc = "One had it, and gave it back.")
@Outcome(expect = FORBIDDEN, desc = "Both had it, or neither, or it was never given back.")
@State
public class SharedAccounts {
    private final Accounts accounts = new Accounts(new Quotas(1 << 20, 1, 1, 1, 0, 0));
    private Accounts.@Nullable Account firsts;
    private Accounts.@Nullable Account seconds;

    private Accounts.@Nullable Account open(String service) {
        try {
            return accounts.open(Epoch.newBuilder()
                    .setService(service)
                    .addAllLabels(Labels.toWire(Map.of("host", service)))
                    .build());
        } catch (BadRecordException _) {
            return null;
        }
    }

    @Actor
    public void first() {
        firsts = open("a");
    }

    @Actor
    public void second() {
        seconds = open("b");
    }

    @Arbiter
    public void afterwards(ZZZ_Result result) {
        result.r1 = firsts != null;
        result.r2 = seconds != null;
        if (firsts != null) firsts.close();
        if (seconds != null) seconds.close();
        result.r3 = open("c") != null;
    }
}
