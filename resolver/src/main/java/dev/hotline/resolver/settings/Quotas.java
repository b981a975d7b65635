package dev.hotline.resolver.settings;

import dev.hotline.model.Limits;

/**
 * What one resolver lets a service or a host take, so that a faulty producer hurts only itself.
 *
 * @param serviceCodeBytes for the code of one service's open epochs, with its tables
 */
public record Quotas(long serviceCodeBytes, int serviceEpochs, int hostServices, int services, long aheadMillis) {
    public static final Quotas NONE =
            new Quotas(Long.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);

    public static Quotas forFleet(long serviceCodeBytes) {
        return new Quotas(serviceCodeBytes, 100_000, 1000, 20_000, Limits.MAX_AHEAD.toMillis());
    }
}
