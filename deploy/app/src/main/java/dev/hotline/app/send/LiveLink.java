package dev.hotline.app.send;

import dev.hotline.app.local.CaptureOptions;
import dev.hotline.app.output.Console;
import dev.hotline.host.follow.Destination;
import dev.hotline.host.follow.LiveSymbols;
import dev.hotline.host.follow.ProcessNames;
import dev.hotline.host.follow.VmProfileQueue;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.sink.KafkaLink;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.util.function.Consumer;

/** A live source's connection to Kafka. */
record LiveLink(Destination destination, KafkaLink kafka, SendingWatch watch) implements AutoCloseable {
    static LiveLink open(
            Cluster cluster,
            LabelOptions labels,
            CaptureOptions reading,
            HotlineProducer.Builder settings,
            HostClock clock,
            Console console,
            Consumer<Warning> warnings)
            throws IOException {
        ProcessNames names = labels.ofThisHost();
        LiveSymbols symbols = reading.noSymbols
                ? new LiveSymbols(clock)
                : new LiveSymbols(cluster, reading.symbols.settings(console), clock, warnings);
        KafkaLink kafka = new KafkaLink(cluster, _ -> {
            symbols.sendAgain();
            console.warn(
                    "the topics at " + cluster.bootstrap() + " were made anew, so code and symbols are sent again.");
        });
        HotlineProducer producer = settings.sharesLiveCode().writeTo(kafka);
        return new LiveLink(
                new Destination(producer, symbols, new VmProfileQueue(cluster, warnings), names, reading.jitOptions()),
                kafka,
                new SendingWatch(cluster.bootstrap(), kafka, producer, console));
    }

    @Override
    public void close() {
        watch.close();
        destination.symbols().close();
        destination.vmProfiles().close();
        destination.producer().close();
    }
}
