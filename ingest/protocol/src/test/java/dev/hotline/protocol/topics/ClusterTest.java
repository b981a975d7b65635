package dev.hotline.protocol.topics;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RetriableException;
import org.junit.jupiter.api.Test;

class ClusterTest {
    @Test
    void unknownHostIsAnOutageAndAWrongAddressIsNot() {
        // No name server is asked about a name with a colon.
        Cluster unknown = Cluster.at("[::gone]:9092");

        assertThatThrownBy(unknown::newAdmin).isInstanceOf(RetriableException.class);
        assertThatThrownBy(() -> unknown.newProducer(Map.of(), Map.of())).isInstanceOf(RetriableException.class);
        assertThatThrownBy(() -> unknown.newConsumer(Map.of(), Map.of())).isInstanceOf(RetriableException.class);
        assertThatThrownBy(Cluster.at("no port")::newAdmin).hasCauseInstanceOf(ConfigException.class);
    }
}
