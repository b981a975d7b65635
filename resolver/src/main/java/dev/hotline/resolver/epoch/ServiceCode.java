package dev.hotline.resolver.epoch;

import dev.hotline.resolver.frame.Targets;
import dev.hotline.resolver.settings.Accounts;

/** The code that one service's epochs share within a partition. */
public final class ServiceCode {
    public final String name;
    final Accounts.Account account;
    private final Targets targets;
    private int epochCount;

    public ServiceCode(String name, Targets targets, Accounts.Account account) {
        this.name = name;
        this.targets = targets;
        this.account = account;
    }

    public Targets targets() {
        return targets;
    }

    void epochOpened() {
        epochCount++;
        account.addEpochs(1);
    }

    void epochClosed() {
        epochCount--;
        account.addEpochs(-1);
    }

    public boolean hasEpochs() {
        return epochCount > 0;
    }
}
