package dev.hotline.web;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.store.history.Selected;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.metrics.CpuMeters;
import dev.hotline.store.profile.blend.Views;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A gauge of what grew most in each service that has had a new version in the last hour. It keeps a thread of its own. */
public final class GrowthMeters implements AutoCloseable {
    private static final Duration RANGE = Duration.ofHours(1);
    private static final Duration PAUSE = Duration.ofMinutes(1);

    /** A comparison reads two profiles, so a fleet that is deployed all at once takes turns. */
    private static final int SERVICES_PER_ROUND = 5;

    private final WebServer server;
    private final WebServer.Content content;
    private final MultiGauge gauge;
    private final Consumer<Warning> warnings;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("hotline-growth").daemon().factory());

    /** The one that was compared longest ago first. */
    private final SequencedMap<String, Optional<MultiGauge.Row<?>>> byService = new LinkedHashMap<>();

    public GrowthMeters(WebServer server, MeterRegistry registry, Consumer<Warning> warnings) {
        this.server = server;
        this.warnings = warnings;
        content = server.content;
        gauge = MultiGauge.builder("hotline.version.growth.share")
                .description("By how much of a service's CPU time a line grew with its new version, beyond noise")
                .register(registry);
        var _ = thread.scheduleWithFixedDelay(
                () -> attempt("new versions", this::update), PAUSE.toSeconds(), PAUSE.toSeconds(), TimeUnit.SECONDS);
    }

    private void attempt(String what, Runnable comparing) {
        try {
            comparing.run();
        } catch (RuntimeException e) {
            if (!thread.isShutdown())
                warnings.accept(Warning.of(Warning.Kind.OUTAGE, what + " could not be compared: " + e.getMessage()));
        }
    }

    synchronized void update() {
        Instant now = content.clock().instant();
        Selection fleet = Selection.of(Set.of(), now.minus(RANGE), now).withEvent(Views.ALL_CPU.name());
        Map<String, NewVersion> changed = new TreeMap<>();
        server.inTurn(history -> {
            Selected selected = history.select(fleet);
            selected.versionsByService().forEach((service, versions) -> {
                NewVersion found = NewVersion.among(versions, selected, service);
                if (found != null) changed.put(service, found);
            });
        });
        byService.keySet().retainAll(changed.keySet());
        for (String service : changed.keySet()) {
            if (!byService.containsKey(service)) byService.putFirst(service, Optional.empty());
        }
        for (String service :
                byService.keySet().stream().limit(SERVICES_PER_ROUND).toList()) {
            byService.putLast(service, Optional.empty());
            NewVersion version = requireNonNull(changed.get(service));
            Selection own = Selection.of(service, fleet.from(), fleet.to()).withEvent(Views.ALL_CPU.name());
            attempt(
                    "the versions of " + service,
                    () -> server.inTurn(history -> byService.put(
                            service,
                            Optional.ofNullable(version.growthIn(own, history, content.sources()))
                                    .map(growth -> rowOf(service, version, growth)))));
        }
        gauge.register(
                byService.values().stream()
                        .<MultiGauge.Row<?>>flatMap(Optional::stream)
                        .toList(),
                /* overwrite= */ true);
    }

    private static MultiGauge.Row<?> rowOf(String service, NewVersion version, NewVersion.Growth growth) {
        return MultiGauge.Row.of(
                Tags.of("service", service, "version", version.version(), "base_version", version.baseVersion())
                        .and(CpuMeters.tagsOf(growth.line().position())),
                growth.change().change() - requireNonNull(growth.change().margin()));
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
