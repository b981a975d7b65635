package dev.hotline.app.send;

import dev.hotline.app.output.Console;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProducerStatus;
import dev.hotline.producer.sink.KafkaLink;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Says when a live source's samples stop being counted, and when they are counted again. */
final class SendingWatch implements AutoCloseable {
    /** Longer than the election of a new leader. */
    private static final Duration MAX_STALL = Duration.ofSeconds(30);

    private static final int LOOKS_PER_SHED_WARNING = 60;

    /** Its text names no address, since anyone may ask for it. */
    enum Fault {
        REFUSED("Kafka refuses its records."),
        UNREACHED("Kafka does not answer."),
        STALLED("Kafka takes no records."),
        MISDATED("Its samples are rejected, since this host's clock is ahead of Kafka's.");

        final String text;

        Fault(String text) {
            this.text = text;
        }
    }

    private final String bootstrap;
    private final KafkaLink kafka;
    private final HotlineProducer producer;
    private final Console console;
    private final CompletableFuture<Void> refusal = new CompletableFuture<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("hotline-watch").factory());
    private @Nullable Fault toldFault;
    private long toldShedSamples;
    private int looksUntilShedWarning;

    @SuppressWarnings("FutureReturnValueIgnored") // A look only reads and prints.
    SendingWatch(String bootstrap, KafkaLink kafka, HotlineProducer producer, Console console) {
        this.bootstrap = bootstrap;
        this.kafka = kafka;
        this.producer = producer;
        this.console = console;
        timer.scheduleWithFixedDelay(this::look, 1, 1, TimeUnit.SECONDS);
    }

    /** Null while all is well. */
    @Nullable
    Fault fault() {
        return faultOf(producer.status());
    }

    private @Nullable Fault faultOf(ProducerStatus status) {
        if (status.failure() != null || kafka.refusal() != null) return Fault.REFUSED;
        if (kafka.outage() != null) return Fault.UNREACHED;
        if (status.stalledFor().compareTo(MAX_STALL) > 0) return Fault.STALLED;
        return status.misdatedBy().isZero() ? null : Fault.MISDATED;
    }

    /** The action runs if Kafka refuses the records, which no retry would cure. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing the producer reports the cause.
    void onRefusal(Runnable action) {
        refusal.thenRun(action);
    }

    private synchronized void look() {
        if (timer.isShutdown()) return;
        ProducerStatus status = producer.status();
        Fault fault = faultOf(status);
        if (fault != toldFault) tell(fault, status);
        toldFault = fault;
        if (looksUntilShedWarning > 0) looksUntilShedWarning--;
        else tellOfShed();
    }

    private void tell(@Nullable Fault fault, ProducerStatus status) {
        String at = "Kafka at " + bootstrap;
        String waiting = " Samples wait for it, as far as memory allows.";
        switch (fault) {
            case null -> console.say(at + " takes the samples again.");
            case REFUSED -> refusal.complete(null);
            case UNREACHED -> console.warn(at + " " + kafka.outage() + "." + waiting);
            case STALLED ->
                console.warn(at + " has taken no records for " + MAX_STALL.toSeconds()
                        + " s. `hotline doctor` may say why." + waiting);
            case MISDATED ->
                console.warn("this host's clock is "
                        + status.misdatedBy().plusSeconds(30).toMinutes()
                        + " minutes ahead of Kafka's, so resolvers reject its samples. Set the clock.");
        }
    }

    private void tellOfShed() {
        long shedSamples = producer.shedSamples();
        if (shedSamples == toldShedSamples || refusal.isDone()) return;
        console.warn(String.format(
                Locale.ROOT,
                "%,d samples in all have been shed, since Kafka took none and memory was full. The counts say so.",
                shedSamples));
        toldShedSamples = shedSamples;
        looksUntilShedWarning = LOOKS_PER_SHED_WARNING;
    }

    @Override
    public synchronized void close() {
        timer.shutdown();
        tellOfShed();
    }
}
