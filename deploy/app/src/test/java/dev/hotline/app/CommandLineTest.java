package dev.hotline.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "demo",
                "record",
                "agent",
                "analyze",
                "broker",
                "resolver",
                "publish",
                "top",
                "lookup",
                "history copy",
                "symbols prune",
                "symbols publish"
            })
    void helpHasAnExampleAndEveryFlagIsInTheManual(String command) throws IOException {
        String help =
                Run.of((Object[]) (command + " --help").split(" ")).succeeded().out();

        assertThat(help).containsPattern("(?s)Examples?:\n.*  hotline " + command);
        assertThat(Files.readString(Run.HOME.resolve("docs/commands.md")))
                .contains(Pattern.compile("(?m)^ {6}(--[a-z-]+)[= ](?!app)")
                        .matcher(help)
                        .results()
                        .map(flag -> flag.group(1))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            analyze                                      | CAPTURE
            analyze . --by colour                        | --by
            analyse .                                    | analyse
            top                                          | --bootstrap
            lookup file main                             | is not an address
            symbols publish --bootstrap 127.0.0.1:1      | FILE
            top --bootstrap localhost                    | HOST:PORT
            top --bootstrap 127.0.0.1:1 --since soon     | 10s
            top --bootstrap 127.0.0.1:1 --since 90       | with its unit
            up --retention 90                            | with its unit
            up --flush 1.5                               | with its unit
            topics create --counts-retention 7           | with its unit
            analyze . --from 2                           | with its unit
            analyze . --colour=red                       | no flag --colour.
            analyze . more                               | argument 3
            broker --data x --port 70000                 | 0 to 65535
            publish . --bootstrap 127.0.0.1:1 --repeat 0 | from 1
            """)
    void wrongUsageEndsWithStatusTwoAndNamesTheFault(String line, String fault) {
        Run run = Run.of((Object[]) line.split(" "));

        assertThat(run).extracting(Run::status, Run::out).containsExactly(2, "");
        assertThat(run.err()).contains(fault, "--help");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s",
                "top --bootstrap 127.0.0.1:1 --http-token %s",
                "top --bootstrap 127.0.0.1:1 -t%s",
                "serve --bootstrap 127.0.0.1:1 --data x --token=%s",
                "up --http-tokne %s",
                "up --http %s",
                "up --http-token = %s",
                "up --http-no-token=%s",
                "up --http-no-token %s",
                "up --data --http-token=%s",
                "up --log-format %s",
                "record --sampler %s -- true",
                "record --label %s -- true",
                "agent --pid %s",
                "export --service a --server https://me:%s@host",
                "export --service a --server https://host/?token=%s"
            })
    void wrongUsageQuotesNoValue(String line) {
        Run run = Run.of((Object[]) line.formatted("0123456789abcdef").split(" "));

        assertThat(run.status()).as(run.err()).isEqualTo(2);
        assertThat(run.err()).doesNotContain("0123456789abcdef");
    }

    @Test
    void variablesAreCheckedAsFlagsAre() {
        assertThat(Run.with(Map.of("HOTLINE_RETENTION", "90"), "up").err()).contains("--retention", "with its unit");
        assertThat(Run.with(Map.of("HOTLINE_HTTP_NO_TOKEN", "secret"), "up").err())
                .contains("--http-no-token")
                .doesNotContain("secret");
    }

    @Test
    void versionIsTheBuildsAndNoVariableAsksForIt() throws IOException {
        String version = Run.of("--version").succeeded().out().strip().replaceFirst("^hotline ", "");

        assertThat(Files.readString(Run.HOME.resolve("pom.xml"))).contains("<version>" + version + "</version>");
        assertThat(Run.with(Map.of("HOTLINE_VERSION", "1.2"), "completion")
                        .succeeded()
                        .out())
                .contains("--version");
    }

    @Test
    void variableStandsInForAFlagAndTheFlagWins() {
        Map<String, String> environment = Map.of("HOTLINE_FORMAT", "json", "HOTLINE_BY", "stack");

        assertThat(Run.with(environment, "analyze", Run.DEMO, "--format", "tsv")
                        .rows()
                        .getFirst())
                .containsKey("depth");
    }

    @Test
    void demoPrintsWhatAnalyzeDoesAndNoNoise(@TempDir Path folder) throws Exception {
        Run demo = Child.hotline(folder, "demo").finish().succeeded();

        assertThat(demo.out()).isEqualTo(Run.of("analyze", Run.DEMO).out());
        assertThat(demo.err().strip().lines()).hasSize(2);
    }
}
