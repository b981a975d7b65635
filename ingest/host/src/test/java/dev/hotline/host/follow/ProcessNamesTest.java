package dev.hotline.host.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.producer.ProcessLabels;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessNamesTest {
    private static final String CONTAINER = "0123456789ab" + "c".repeat(52);

    @ParameterizedTest
    @CsvSource({
        "0::/system.slice/docker-%s.scope, ",
        "4:cpu:/docker/%s, ",
        "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12345678_1234_1234_1234_123456789abc.slice/cri-containerd-%s.scope, web-1",
        "0::/kubepods/burstable/pod12345678-1234-1234-1234-123456789abc/%s, web-1"
    })
    void cgroupGivesTheContainerAndThePod(String cgroup, String pod) {
        ProcessLabels labels = new ProcessNames(null, null, Map.of())
                .of(7, node(Map.of("HOSTNAME", "web-1"), cgroup.formatted(CONTAINER) + "\n"), null);
        assertThat(labels.labels()).containsEntry("container", "0123456789ab");
        assertThat(labels.labels().get("pod")).isEqualTo(pod);
        assertThat(labels.service()).isEqualTo("node");
    }

    private static ProcessNames.Traits node(Map<String, String> environment, String cgroups) {
        return new ProcessNames.Traits("node", List.of("node"), Path.of("/"), environment, cgroups);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            node            | node --require x.js --max-old-space-size=99 mailer.mjs a | /            | /                                      | mailer
            node-MainThread | /usr/bin/node dist/index.js                     | /srv/shop             | /                                      | shop
            MainThread      | node .                                          | /srv/shop             | /                                      | shop
            node            | node /srv/shop/releases/20261231/server.js      | /                     | /                                      | shop
            node            | node index.js                                   | /srv/shop             | /system.slice/till@2.service           | till
            node            | node index.js                                   | /app                  | /                                      | index
            node            | node -e secret                                  | /srv/shop             | /user.slice/user@1000.service          | node
            python3         | python3 -X dev -u report.py --to x              | /                     | /system.slice/cron.service             | report
            python3.13      | /opt/venv/bin/python -um shop.worker            | /                     | /                                      | shop.worker
            python3         | python3 -mhttp.server                           | /                     | /                                      | http.server
            python3         | python3 manage.py runserver                     | /home/ann/blog        | /                                      | blog
            python3         | python3 -c secret                               | /                     | /system.slice/job.service              | job
            python3         | gunicorn: worker                                | /                     | /                                      | python3
            java            | java -Xmx1g -cp a.jar:b.jar @more com.shop.Main | /                     | /                                      | com.shop.Main
            java            | java -jar lib/orders-1.2.3-SNAPSHOT.jar         | /                     | /                                      | orders
            java            | java -p mods -m shop/com.shop.Till              | /                     | /                                      | com.shop.Till
            redis-server    | redis-server a.conf                             | /                     | /system.slice/cache.service            | redis-server
            """)
    void runtimeIsNamedByWhatItRuns(String command, String line, Path folder, String cgroup, String service) {
        ProcessNames.Traits process =
                new ProcessNames.Traits(command, List.of(line.split(" ", -1)), folder, Map.of(), "0::" + cgroup + "\n");
        ProcessLabels labels = new ProcessNames(null, null, Map.of()).of(7, process, null);
        assertThat(labels.service()).isEqualTo(service);
        assertThat(labels.labels()).containsEntry("command", command);
    }

    @Test
    void usersNamesWinOverThoseOfTheProcess() {
        Map<String, String> environment =
                Map.of("OTEL_RESOURCE_ATTRIBUTES", "service.name=my%20shop, service.version=" + "9".repeat(300));
        assertThat(new ProcessNames(null, null, Map.of("team", "a")).of(7, node(environment, ""), null))
                .isEqualTo(new ProcessLabels(
                        "my shop", "9".repeat(256), Map.of("pid", "7", "command", "node", "team", "a")));
        assertThat(new ProcessNames("given", "2", Map.of()).of(7, node(environment, ""), null))
                .extracting(ProcessLabels::service, ProcessLabels::version)
                .containsExactly("given", "2");
    }
}
