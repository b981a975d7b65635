package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.hotline.app.kafkaconfig.KafkaConfigFile;
import dev.hotline.broker.EmbeddedBroker;
import dev.hotline.protocol.topics.Cluster;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that ask for TLS with a slip in them, against a broker that would take everything in the clear. */
class KafkaConfigTest {
    private static final String SECRET = "never.in.a.log";
    private static final String TLS = "security.protocol=SSL\n";
    private static final String PLUG_IN = "metric.reporters=com.example.Reporter\n";

    private static EmbeddedBroker broker;
    private static Path file;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        broker = EmbeddedBroker.start(EmbeddedBroker.ANY_PORT, folder.resolve("kafka"));
        file = folder.resolve("client.properties");
    }

    @AfterAll
    static void stop() {
        if (broker != null) broker.close();
    }

    @AfterEach
    void nothingWasSent() throws Exception {
        try (Admin admin = Cluster.at(broker.bootstrap()).newAdmin()) {
            assertThat(admin.listTopics().names().get()).isEmpty();
        }
    }

    private static Run publish() {
        return Run.of("publish", Run.DEMO, "--no-symbols", "--bootstrap", broker.bootstrap(), "--kafka-config", file);
    }

    @Test
    void fileWithAByteOrderMarkSendsNothingInTheClear() throws IOException {
        Files.writeString(file, "\uFEFF" + TLS + "request.timeout.ms=2000\ndefault.api.timeout.ms=2000");

        assertThat(publish().status()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void marksLineEndingsAndSpacesChangeNothing(Charset encoding) throws IOException {
        Files.writeString(file, "\uFEFF# One\r\n client.id = größe \t\r\uFEFFsecurity.protocol=SSL  \r\n", encoding);

        assertThat(KafkaConfigFile.read(file)).isEqualTo(Map.of("client.id", "größe", "security.protocol", "SSL"));
    }

    static Stream<Arguments> slips() {
        String jaas = "security.protocol=SASL_SSL\nsasl.jaas.config=Module required ";
        return Stream.of(
                arguments("security_protocol=SSL", "no setting security_protocol. The nearest is security.protocol."),
                arguments("SECURITY_PROTOCOL=SSL", "The nearest is security.protocol."),
                arguments("security.protocol\u200B=SSL", "security.protocol\\u200B"),
                arguments("producer.security.protocol=SSL", "no setting producer.security.protocol"),
                arguments("tls=true", "no setting tls"),
                arguments(
                        TLS + "ssl.key.password=x\nssl.truststore.pasword=" + SECRET,
                        "nearest is ssl.truststore.password"),
                arguments(PLUG_IN + "secruity.protocol=SSL", "The nearest is security.protocol."),
                arguments(PLUG_IN + "producer.security.protocol=SSL", "no setting producer.security.protocol"),
                arguments("metric.reporters=org.apache.kafka.common.metrics.JmxReporter\ntls=true", "no setting tls"),
                arguments("ssl.truststore.password=" + SECRET, "security.protocol is not set"),
                arguments("security.protocol=SASL_PLAINTEXT\nssl.truststore.type=PEM", "in the clear"),
                arguments(TLS + "sasl.mechanism=PLAIN", "sasl.mechanism would be ignored"),
                arguments("security.protocol=", "must be one of"),
                arguments("security.protocol=" + SECRET, "must be one of"),
                arguments(TLS + "security.protocol=PLAINTEXT", "given twice"),
                arguments("client.id=a\\\n" + TLS, "security.protocol has become part of the value"),
                arguments("client.id=a\\\nsecurity.protocol SSL", "security.protocol has become part of the value"),
                arguments(TLS + "ssl.keystore.location=C:\\\nssl.key.password=" + SECRET, "has become part"),
                arguments(jaas + "password=\"a\\ \n" + SECRET + " b\";", "the key after sasl.jaas.config"),
                arguments(SECRET, "the first key"),
                arguments(TLS + "ssl.key.password=" + SECRET + "\\user", "escape"),
                arguments("# One\u2028" + TLS, "plain line endings"),
                arguments(TLS.replaceAll("(?s).", "$0\0"), "save it as UTF-8"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("slips")
    void slipIsAnErrorThatNamesTheFileAndNoSecret(String text, String cause) throws IOException {
        Files.writeString(file, text);

        Run run = publish();
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err())
                .contains(file + ": ", cause)
                .doesNotContain(SECRET)
                .hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                PLUG_IN + "example.reporter.url=x",
                "security.protocol=sasl_ssl\nsasl.client.callback.handler.class=com.example.Login\nawsRegion=x",
                "security.protocol=SASL_SSL\nsasl.jaas.config=Module required \\\r\n ssl.protocol=\"TLS\";",
                "config.providers=f\nconfig.providers.f.class=x\nsecurity.protocol=${f:a:b}\nssl.truststore.type=PEM",
                "linger.ms=5\nfetch.min.bytes=1\nbootstrap.servers=x"
            })
    void keysThatAnyClientOrAPlugInReadsAreTaken(String text) throws IOException {
        assertThat(KafkaConfigFile.read(Files.writeString(file, text)).isEmpty())
                .isEqualTo(text.isEmpty());
    }
}
