package dev.hotline.app.send;

import dev.hotline.host.Agent;
import dev.hotline.producer.HotlineProducer;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** An agent's meters. Their names are apart from the resolvers', which count the same samples. */
final class AgentMetrics {
    private final MeterRegistry registry;

    private AgentMetrics(MeterRegistry registry) {
        this.registry = registry;
    }

    static void register(MeterRegistry registry, Agent agent, LiveLink link) {
        AgentMetrics meters = new AgentMetrics(registry);
        HotlineProducer producer = link.destination().producer();
        meters.gauge("kafka.up", "Whether Kafka answers", () -> link.kafka().isUp() ? 1 : 0);
        meters.gauge(
                "unsent.samples",
                "Samples that Kafka has yet to hear of",
                () -> producer.status().unsentSamples());
        meters.gauge(
                "waiting.bytes",
                "Records that Kafka has yet to acknowledge",
                () -> producer.status().waitingBytes());
        meters.gauge(
                "stalled.seconds",
                "How long records have waited with none acknowledged",
                () -> producer.status().stalledFor().toSeconds());
        meters.counter("sent.samples", "Samples that Kafka acknowledged", producer, each ->
                (double) each.status().sentSamples());
        meters.counter(
                "shed.samples", "Samples given up for lack of memory", producer, each -> (double) each.shedSamples());
        meters.counter("misdated.samples", "Samples that resolvers reject for this host's clock", producer, each ->
                (double) each.status().misdatedSamples());
        meters.counter("lost.perf.records", "Records that the kernel lost", agent, each -> (double) each.lostRecords());
        meters.counter(
                "target.cpu.seconds",
                "CPU time that the kernel counted for what is profiled",
                agent,
                each -> (double) each.account().usedNanos() / 1e9);
        meters.counter(
                "sampled.cpu.seconds",
                "The part of that which the samples stand for",
                agent,
                each -> (double) each.account().sampledNanos() / 1e9);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder("hotline.agent." + name, value).description(description).register(registry);
    }

    private <T> void counter(String name, String description, T source, ToDoubleFunction<T> count) {
        FunctionCounter.builder("hotline.agent." + name, source, count)
                .description(description)
                .register(registry);
    }
}
