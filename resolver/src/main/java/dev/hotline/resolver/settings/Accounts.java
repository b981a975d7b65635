package dev.hotline.resolver.settings;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Epoch;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What each service holds in all of a resolver's partitions, against the {@link Quotas}. For any thread. */
public final class Accounts {
    private static final String HOST_LABEL = "host";
    private static final long EPOCH_BYTES = 1024;
    private static final long TARGET_BYTES = 256;

    private final Quotas quotas;
    private final Map<String, Account> byService = new HashMap<>();

    /** Each service counts for the host that named it first. */
    private final Map<String, Integer> serviceCountsByHost = new HashMap<>();

    public Accounts(Quotas quotas) {
        this.quotas = quotas;
    }

    /** Once for each partition that has the service, which then closes it. */
    public synchronized Account open(Epoch epoch) throws BadRecordException {
        Account account = byService.get(epoch.getService());
        if (account == null) {
            String host = hostOf(epoch);
            if (host.isEmpty() && serviceCountsByHost.getOrDefault(host, 0) >= quotas.services() / 2)
                throw new BadRecordException.PastQuota("this resolver already has " + quotas.services() / 2
                        + " services with no host label, which is the limit");
            if (!host.isEmpty() && serviceCountsByHost.getOrDefault(host, 0) >= quotas.hostServices())
                throw new BadRecordException.PastQuota("its host already has " + quotas.hostServices()
                        + " services, which is the limit. Does a service's name hold an id?");
            if (byService.size() >= quotas.services())
                throw new BadRecordException.PastQuota(
                        "this resolver already has " + quotas.services() + " services, which is the limit");
            account = new Account(epoch.getService(), host);
            byService.put(epoch.getService(), account);
            serviceCountsByHost.merge(host, 1, Integer::sum);
        }
        account.partitionCount++;
        return account;
    }

    /** Of all services. */
    public synchronized long codeBytes() {
        return byService.values().stream()
                .mapToLong(account -> account.codeBytes.get())
                .sum();
    }

    private static String hostOf(Epoch epoch) {
        return Labels.fromWire(epoch.getLabelsList()).getOrDefault(HOST_LABEL, "");
    }

    public final class Account {
        private final String service;
        private final String host;
        private int partitionCount;
        private final AtomicInteger epochCount = new AtomicInteger();
        private final AtomicLong codeBytes = new AtomicLong();

        private Account(String service, String host) {
            this.service = service;
            this.host = host;
        }

        /** Before a code record is taken. */
        public void checkRoom(boolean opensEpoch) throws BadRecordException {
            if (opensEpoch && epochCount.get() >= quotas.serviceEpochs())
                throw new BadRecordException.PastQuota(
                        "its service already has " + epochCount + " open epochs, which is the limit");
            if (codeBytes.get() > quotas.serviceCodeBytes())
                throw new BadRecordException.PastQuota("its service's code takes over "
                        + (quotas.serviceCodeBytes() >> 20) + " MiB, which is the resolver's --service-memory");
        }

        /** A negative count gives back what was added, here and below. */
        public void addEpochs(int count) {
            epochCount.addAndGet(count);
            addBytes(EPOCH_BYTES * count);
        }

        public void addBytes(long sizeBytes) {
            codeBytes.addAndGet(sizeBytes);
        }

        public void addTargets(int count, long tableBytes) {
            addBytes((TARGET_BYTES + tableBytes) * count);
        }

        public void close() {
            release(this);
        }
    }

    private synchronized void release(Account account) {
        if (--account.partitionCount > 0) return;
        byService.remove(account.service);
        serviceCountsByHost.computeIfPresent(account.host, (_, count) -> count == 1 ? null : count - 1);
    }
}
