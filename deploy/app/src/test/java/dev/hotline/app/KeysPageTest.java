package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test presses the keys of one part of the page, and fails if the manual or the help lists any other for that part. */
@Live
class KeysPageTest {
    private static final String SHOP = "service=" + URLEncoder.encode(PlantedShop.SERVICE, UTF_8) + "&version=new";
    private static final List<String> TABS =
            List.of("Overview", "Flame graph", "Lines", "Functions", "Files", "Source", "Diff", "Packages", "Who");
    private static final Map<String, String> BROWSERS_NAMES =
            Map.of("←", "ArrowLeft", "→", "ArrowRight", "↑", "ArrowUp", "↓", "ArrowDown", "Esc", "Escape");

    @RegisterExtension
    static final OpenPage site = new OpenPage();

    private static Page page;

    private final Set<String> pressed = new HashSet<>();

    @BeforeAll
    static void startAndPublish(@TempDir Path folder) throws Exception {
        Path shop = Files.createDirectory(folder.resolve("shop"));
        PlantedShop.writeSource(shop);
        new Workshop(shop)
                .run(
                        "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm . && git tag old && git tag new");
        page = site.start(folder, "--source-root", shop);
        try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(site.bootstrap())) {
            PlantedShop.send(producer, "old", 100, 100, 700, 100);
            PlantedShop.send(producer, "new", 500, 300, 50, 150);
        }
        site.publish(Run.DEMO, "node", "v1");
        site.awaitSamples(SHOP, 1000);
        site.awaitStacks(SHOP);
        site.awaitSamples(SHOP.replace("=new", "=old"), 1000);
    }

    /** Keys are named as the manual names them. None may leave the focus on the body. */
    private void press(String... keys) {
        for (String key : keys) {
            List<String> parts = List.of(key.split("\\+"));
            pressed.addAll(parts);
            page.keyboard()
                    .press(String.join(
                            "+",
                            parts.stream()
                                    .map(part -> BROWSERS_NAMES.getOrDefault(part, part))
                                    .toList()));
            site.awaitView();
            assertThat(page.evaluate("document.activeElement.tagName"))
                    .as("the focus after " + key)
                    .isNotEqualTo("BODY");
        }
    }

    private static List<String> manualsRows() throws IOException {
        return Files.readAllLines(Run.HOME.resolve("docs/web.md")).stream()
                .dropWhile(line -> !line.equals("| Where | Keys |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .toList();
    }

    private void assertPressedAllKeysOf(String part) throws IOException {
        List<String> inManual = manualsRows().stream()
                .filter(row -> row.startsWith("| " + part + " |"))
                .flatMap(row -> Pattern.compile("`(.+?)`")
                        .matcher(row.replace("`0` to `8`", "`0` `1` `2` `3` `4` `5` `6` `7` `8`"))
                        .results())
                .map(match -> match.group(1))
                .toList();
        assertThat(inManual).as("the manual").hasSameElementsAs(pressed);
        assertThat(page.locator("#keys [aria-label='" + part + "'] kbd").allTextContents())
                .as("the help")
                .hasSameElementsAs(pressed);
    }

    private static void assertShows(String tab) {
        assertThat(page.locator("#tabs [aria-current]")).hasText(tab);
    }

    @Test
    void manualAndHelpHaveOnlyThePartsThatAreTestedHere() throws IOException {
        List<String> parts = List.of("Everywhere", "Timeline", "Flame graph", "Tables", "Source");
        site.open(SHOP);
        assertThat(page.locator("#keys h3").allTextContents()).isEqualTo(parts);
        assertThat(manualsRows().stream().map(row -> row.split("\\|", -1)[1].strip()))
                .isEqualTo(parts);
    }

    @Test
    void keysForEverywhereWorkInEveryView() throws IOException {
        site.open(SHOP + "&base_version=old&view=diff");
        Locator keysTarget = page.locator("main [tabindex='0'], main:not(:has([tabindex='0']))")
                .first();
        // The overview comes last, since it leaves the service.
        for (int step = 1; step <= TABS.size(); step++) {
            int index = step % TABS.size();
            press(String.valueOf(index));
            assertShows(TABS.get(index));
            assertThat(keysTarget).isFocused();

            page.waitForResponse("**/api/services*", () -> press("r"));
            assertThat(keysTarget).isFocused();

            press("?");
            assertThat(page.locator("#keys")).isVisible();
            page.keyboard().press("Escape");
            assertThat(page.locator("#keys")).isHidden();

            Locator search = page.locator("input[type=search]");
            if (!Set.of("Diff", "Who", "Overview").contains(TABS.get(index)) || search.count() > 0) {
                press("/");
                assertThat(search).isFocused();
            }
            page.locator("#timeline .chart").focus();
            press(".");
            assertThat(keysTarget).isFocused();
        }
        assertPressedAllKeysOf("Everywhere");
    }

    @Test
    void timelineKeysSelectARange() throws IOException {
        Instant start = Instant.now().truncatedTo(ChronoUnit.MINUTES).minusSeconds(3600);
        site.open(SHOP + "&" + minutesAfter(start, 0, 10));
        page.locator("#timeline .chart").focus();
        press("Home", "→", "→", "←", "Shift+End", "Shift+←", "Enter");
        assertThat(page.url()).contains(minutesAfter(start, 1, 9));

        press("Home", "Shift+→");
        assertThat(page.locator(".brush")).isVisible();
        press("Esc");
        assertThat(page.locator(".brush")).isHidden();
        press("Enter");
        assertThat(page.url()).contains(minutesAfter(start, 2, 3));
        assertPressedAllKeysOf("Timeline");
    }

    private static String minutesAfter(Instant start, long from, long to) {
        return "from=" + start.plusSeconds(60 * from) + "&to=" + start.plusSeconds(60 * to);
    }

    @Test
    void flameGraphKeysMoveZoomAndOpenTheSource() throws IOException {
        site.open(SHOP + "&by=line");
        Locator frame = page.locator(".frame-bar");
        page.locator(".graph canvas").click(new Locator.ClickOptions().setPosition(20, 5));
        press("↓");
        assertThat(frame).containsText(".js:1:3");
        press("→");
        assertThat(frame).containsText(".js:2:3");
        press("←");
        assertThat(frame).containsText(".js:1:3");
        press("↑");
        assertThat(frame).not().containsText(".js:");

        press("↓", "Enter");
        assertThat(page.url()).contains("zoom=");
        press("Esc");
        assertThat(page.url()).doesNotContain("zoom=");

        press("↓", "→", "s");
        assertThat(page.locator(".listing [aria-current]")).hasAttribute("data-line", "2");
        assertThat(page.locator(".listing")).isFocused();
        assertPressedAllKeysOf("Flame graph");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lines", "functions", "files", "diff"})
    void tableKeysWorkAfterAClickAndAfterARefresh(String view) throws IOException {
        site.open((view.equals("diff") ? SHOP + "&base_version=old" : "service=node") + "&view=" + view);
        Locator rows = page.locator("table.rows tbody tr");
        rows.nth(1).locator("td.number").first().click();
        site.awaitView();
        assertSelected(rows.nth(1));
        press("↑");
        assertSelected(rows.first());
        press("End");
        assertSelected(rows.last());
        press("Home");
        assertSelected(rows.first());

        page.keyboard().press("r");
        site.awaitView();
        press("↓");
        assertSelected(rows.nth(1));

        // Of these rows, only those with a file have a source.
        page.locator("table.rows tbody tr:has(a[href*='view=source']) td.number")
                .first()
                .click();
        press("Enter");
        assertShows("Source");
        assertThat(page.locator(".listing")).isFocused();
        assertPressedAllKeysOf("Tables");
    }

    private static void assertSelected(Locator row) {
        assertThat(row).hasAttribute("aria-current", "true");
        assertThat(row).isFocused();
    }

    @Test
    void sourceKeysGoByPlaceAndByHeatAfterAClick() throws IOException {
        site.open(SHOP + "&view=source");
        Locator line = page.locator(".listing [aria-current]");
        page.locator(".listing [data-line='2']").click();
        press("↓");
        assertThat(line).hasAttribute("data-line", "3");
        press("p");
        assertThat(line).hasAttribute("data-line", "4");
        press("↑", "↑");
        assertThat(line).hasAttribute("data-line", "2");
        press("n");
        assertThat(line).hasAttribute("data-line", "4");
        assertPressedAllKeysOf("Source");
    }
}
