package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.hotline.testkit.Workshop;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The page in headless Chromium, served by {@code up}. In no test may it log an error or ask another server. */
final class OpenPage implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    private static final Path CHROMIUM = Path.of("/usr/bin/chromium");

    private final List<String> faults = new ArrayList<>();
    private Child up;
    private Playwright playwright;
    private Page page;
    private String origin;
    private String bootstrap;

    @Override
    public void beforeAll(ExtensionContext context) {
        assumeTrue(Files.isExecutable(CHROMIUM), "chromium is missing");
    }

    /** Starts {@code up} with these flags. One tab serves all of a class's tests, since the URL holds its state. */
    Page start(Path folder, Object... flags) throws Exception {
        String node = new Workshop(folder).run("node --print process.execPath").strip();
        up = Child.up(
                folder,
                Stream.concat(Stream.of("--data", "data"), Stream.of(flags)).toArray());
        playwright = Playwright.create(new Playwright.CreateOptions()
                .setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1", "PLAYWRIGHT_NODEJS_PATH", node)));
        page = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions().setExecutablePath(CHROMIUM))
                .newPage();
        PlaywrightAssertions.setDefaultAssertionTimeout((double) Child.PATIENCE.toMillis() / 4);
        origin = up.awaitMessage("http://127\\.0\\.0\\.1:\\d+");
        bootstrap = up.awaitMessage("(?<!/)127\\.0\\.0\\.1:\\d+");
        page.onPageError(faults::add);
        page.onConsoleMessage(message -> faults.add(message.text()));
        page.onRequest(request -> {
            if (!request.url().startsWith(origin + "/")) faults.add(request.url());
        });
        return page;
    }

    String origin() {
        return origin;
    }

    String bootstrap() {
        return bootstrap;
    }

    /** Returns once the history has all of the capture's samples and stacks. */
    void publish(Path capture, String service, String version) throws Exception {
        Run.of(
                        "publish",
                        capture,
                        "--bootstrap",
                        bootstrap,
                        "--no-symbols",
                        "--service",
                        service,
                        "--service-version",
                        version)
                .succeeded();
        Run analyzed = Run.of("analyze", capture, "--no-symbols", "--format", "tsv");
        awaitSamples(
                "service=" + service + "&version=" + version,
                Run.sums(analyzed.rows(), "self").get(List.of()).intValue());
        awaitStacks("service=" + service + "&version=" + version);
    }

    void awaitSamples(String query, int samples) {
        Awaitility.await().atMost(Child.PATIENCE).untilAsserted(() -> {
            try (InputStream top =
                    URI.create(origin + "/api/top?limit=1&" + query).toURL().openStream()) {
                assertThat(new String(top.readAllBytes(), StandardCharsets.UTF_8))
                        .contains("\"samples\":" + samples + ",");
            }
        });
    }

    /** Stacks come by another topic than lines, so a snapshot may have the lines alone. */
    void awaitStacks(String query) {
        Awaitility.await().atMost(Child.PATIENCE).untilAsserted(() -> {
            try (InputStream answer =
                    URI.create(origin + "/api/flame?" + query).toURL().openStream()) {
                JsonNode flame = new ObjectMapper().readTree(answer);
                assertThat(flame.get("stacks_total").asLong())
                        .isEqualTo(flame.at("/summary/weight").asLong());
            }
        });
    }

    void open(String query) {
        page.navigate(origin + "/?" + query);
        awaitView();
    }

    void awaitView() {
        assertThat(page.locator("main")).hasAttribute("aria-busy", "false");
    }

    void follow(String link) {
        page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName(link).setExact(true))
                .click();
        awaitView();
    }

    /** The browser logs each refusal, which is no fault where a test has asked for one. */
    void expectRefusals(int status) {
        faults.removeIf(fault -> fault.contains("status of " + status));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        List<String> seen = List.copyOf(faults);
        faults.clear();
        assertThat(seen).isEmpty();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (up != null) up.close();
        if (playwright != null) playwright.close();
    }
}
