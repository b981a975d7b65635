package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.BoundingBox;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The page's views of a real recording and of planted counts. */
@Live
class PageTest {
    @RegisterExtension
    static final OpenPage browser = new OpenPage();

    private static final String SHOP = "service=" + URLEncoder.encode(PlantedShop.SERVICE, UTF_8);
    private static final String COMMIT =
            "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm . && git tag ";

    private static Page page;

    @BeforeAll
    static void startAndPublish(@TempDir Path folder) throws Exception {
        Path capture = Run.sharedCapture("node-basic");
        Path shop = Files.createDirectory(folder.resolve("shop"));
        PlantedShop.writeSource(shop);
        new Workshop(shop).run(COMMIT + "old && git tag new");
        page = browser.start(folder, "--source-root", capture, "--source-root", shop);

        Run.of("publish", capture, "--bootstrap", browser.bootstrap(), "--no-symbols")
                .succeeded();
        try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(browser.bootstrap())) {
            // Twice the load. Line 2 goes from 10% to 25% at the cost of line 1, and line 4 barely moves.
            PlantedShop.send(producer, "old", 600, 100, 250, 50);
            PlantedShop.send(producer, "new", 898, 500, 500, 102);
        }
        Run.of("publish", Run.DEMO, "--bootstrap", browser.bootstrap()).succeeded();
        browser.awaitSamples(
                "service=routes",
                Run.sums(Run.of("analyze", Run.DEMO, "--format", "tsv").rows(), "self")
                        .get(List.of())
                        .intValue());
        browser.awaitSamples("service=node-basic", 3727);
        browser.awaitSamples(SHOP, 3000);
    }

    /** The counts are those of the capture's expected.tsv: 356 and 319 of the line's 837, and 3,727 in all. */
    @Test
    void tableLeadsToThePlantedColumnsInTheSource() {
        browser.open("service=node-basic");
        browser.follow("Lines");
        page.locator("tbody a[title='/srv/app/node-basic/app.js:10:21']").click();

        Locator line = page.locator(".listing [aria-current]");
        assertThat(line).containsText("a = (a + b + i) % p; b = (a + 77777 + i) % q; // HOT twice");
        assertThat(line.getByTitle("Self: 838 ms")).hasText("22.5%");
        assertThat(line.getByTitle("Column 21: self 9.6%")).hasText("%");
        assertThat(line.getByTitle("Column 46: self 8.6%")).hasText("%");
        assertThat(line.locator(".tiers")).hasText("TurboFan");
        assertThat(page.getByLabel("Columns").locator("li").first()).containsText(":21");
        assertThat(page.getByLabel("Callers")).containsText("100%(anonymous)");
        assertThat(page.locator("footer")).containsText("3,727 samples");
    }

    @Test
    void sourceOpensAtItsHottestLineAndKeysLeadToTheNextWhichTheUrlKeeps() {
        browser.open("service=node-basic&view=source");
        Locator line = page.locator(".listing [aria-current]");
        assertThat(line).hasAttribute("data-line", "18");
        assertThat(line.locator("mark.hottest")).hasAttribute("data-column", "31");

        page.keyboard().press(".");
        page.keyboard().press("n");
        assertThat(line).hasAttribute("data-line", "10");
        page.reload();
        assertThat(line).hasAttribute("data-line", "10");
    }

    @Test
    void flameGraphZoomsToAMatchAndOpensItsSource() {
        browser.open("service=node-basic");
        page.keyboard().press("/");
        page.keyboard().type("twoOnOneLine");
        page.keyboard().press("Enter");
        assertThat(page.locator(".frame-bar")).containsText("twoOnOneLine");

        browser.follow("Open source");
        assertThat(page.locator(".listing [aria-current]")).containsText("function twoOnOneLine");
        page.goBack();
        assertThat(page.locator(".frame-bar")).containsText("twoOnOneLine");
    }

    @Test
    void flameGraphFoldsTheRuntimeAboveTheProgramAndStillFindsItsFrames() {
        Locator frame = page.locator(".frame-bar");
        browser.open("service=routes");
        page.locator(".graph").press("ArrowDown");
        assertThat(frame).containsText("frames of the runtime");
        page.keyboard().press("ArrowDown");
        assertThat(frame).containsText("app.js");

        page.locator(".graph canvas").click(new Locator.ClickOptions().setPosition(40, 28));
        assertThat(frame).containsText("Fold the runtime");
        page.reload();
        browser.awaitView();
        page.locator(".graph").press("ArrowDown");
        assertThat(frame).containsText("__libc_start_call_main");
        page.keyboard().press("ArrowUp");
        browser.follow("Fold the runtime");
        page.locator(".graph").press("ArrowDown");
        page.keyboard().press("Enter");
        assertThat(frame).containsText("Fold the runtime");

        browser.open("service=routes&search=Module._load");
        assertThat(page.locator(".tools").getByRole(AriaRole.STATUS)).containsText("with folded frames");
        page.getByRole(AriaRole.SEARCHBOX).press("Enter");
        assertThat(frame).containsText("Module._load");
    }

    @Test
    void namesStayTextInEveryView() {
        browser.open(SHOP + "&version=new&base_version=old&search=price");
        page.getByRole(AriaRole.SEARCHBOX).press("Enter");
        assertThat(page.locator(".frame-bar")).containsText(PlantedShop.FUNCTION);
        for (String view : List.of("Lines", "Functions", "Files", "Diff", "Source")) {
            browser.follow(view);
            assertThat(page.locator("main")).containsText(PlantedShop.FILE);
            assertThat(page.locator("#picker")).containsText(PlantedShop.SERVICE);
            assertThat(page.locator("body script, img[src=x]")).hasCount(0);
        }
        assertThat(page.locator(".listing")).containsText(PlantedShop.COMMENT);
    }

    @Test
    void dragOverAQuietStretchSaysSoAndOffersTheWayBack() {
        browser.open("service=node-basic&view=lines");
        BoundingBox chart = page.locator("#timeline .chart").boundingBox();
        page.mouse().move(chart.x + chart.width * 0.2, chart.y + 5);
        page.mouse().down();
        page.mouse().move(chart.x + chart.width * 0.4, chart.y + 5);
        page.mouse().up();
        assertThat(page.locator("main")).containsText("No samples in this range");
        assertThat(page.locator("footer")).not().containsText("0%");

        browser.follow("Jump to the last samples");
        assertThat(page.locator("footer")).containsText("3,727 samples");
    }

    @Test
    void wrongParameterIsNamedAndCanBeLeftOut() {
        browser.open("service=node-basic&view=lines&from=yesterday");
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("The parameter “from” is wrong");

        browser.follow("Leave out “from”");
        assertThat(page.locator("tbody tr").first()).containsText("app.js:18:31");
        browser.expectRefusals(400);
    }
}
