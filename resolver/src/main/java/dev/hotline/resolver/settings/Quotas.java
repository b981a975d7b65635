package dev.hotline.resolver.settings;

import dev.hotline.model.Limits;
import java.time.Duration;

/**
 * What one resolver lets a service or a host take, so that a faulty producer hurts only itself.
 *
 * @param serviceCodeBytes for the code of one service's open epochs, with its tables
 * @param epochMillis how long after its opening, in Kafka time, an epoch's batches are still resolved
 */
public record Quotas(
        long serviceCodeBytes, int serviceEpochs, int hostServices, int services, long aheadMillis, long epochMillis) {
    /** No quota, though an epoch still ends at the record format's limit. */
    public static final Quotas NONE = new Quotas(
            Long.MAX_VALUE,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE,
            Long.MAX_VALUE,
            Limits.EPOCH_LIMIT.toMillis());

    public static Quotas forFleet(long serviceCodeBytes, Duration epochLimit) {
        return new Quotas(serviceCodeBytes, 100_000, 1000, 20_000, Limits.MAX_AHEAD.toMillis(), epochLimit.toMillis());
    }
}
