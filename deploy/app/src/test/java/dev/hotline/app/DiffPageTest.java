package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.SelectOption;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The page's answer to "what got slower?", for recordings of edited programs and for planted counts. */
@Live
class DiffPageTest {
    @RegisterExtension
    static final OpenPage browser = new OpenPage();

    private static final String SHOP = "service=" + URLEncoder.encode(PlantedShop.SERVICE, UTF_8);
    private static final String[] VERSIONS = {"v1", "v2", "v3"};

    private static Page page;

    @BeforeAll
    static void startAndPublish(@TempDir Path folder) throws Exception {
        Path shop = Files.createDirectory(folder.resolve("shop"));
        PlantedShop.writeSource(shop);
        new Workshop(shop)
                .run(
                        "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm . && git tag old && git tag new && git branch twice");
        for (EditedProgram program : EditedProgram.values()) {
            Path own = folder.resolve(program.name());
            program.commitAndRecord(new Workshop(Files.createDirectories(own.resolve("git"))), own, VERSIONS);
        }
        page = browser.start(
                folder,
                "--source-root",
                shop,
                "--source-root",
                folder.resolve("NODE/git"),
                "--source-root",
                folder.resolve("JAVA/git"));

        try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(browser.bootstrap())) {
            // Twice the load. Line 2 goes from 10% to 25% at the cost of line 1, and line 4 barely moves.
            PlantedShop.send(producer, "old", 600, 100, 250, 50);
            PlantedShop.send(producer, "new", 898, 500, 500, 102);
            PlantedShop.sendOverTenSeconds(producer, "twice", 1200, 200, 500, 100);
            PlantedShop.sendOverTenSeconds(producer, "untagged", 600, 100, 250, 50);
        }
        for (EditedProgram program : EditedProgram.values()) {
            for (String version : VERSIONS)
                browser.publish(folder.resolve(program.name()).resolve(version), program.name(), version);
        }
        browser.awaitSamples(SHOP, 6000);
        for (EditedProgram program : EditedProgram.values()) {
            int sampleCount = 0;
            try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(browser.bootstrap())) {
                for (String version : List.of("v2", "v3"))
                    sampleCount += program.replayAs(
                            version, folder.resolve(program.name()).resolve("v2"), producer);
            }
            browser.awaitSamples("service=" + program.replayed(), sampleCount);
            browser.awaitStacks("service=" + program.replayed());
        }
    }

    private static void choose(String picker, String option) {
        page.locator("select[data-key='" + picker + "']").selectOption(new SelectOption().setLabel(option));
        browser.awaitView();
    }

    private static void compareFromTheStartPage(EditedProgram program, String base, String version) {
        browser.open("");
        choose("Service", program.name());
        choose("Version", version);
        browser.follow("Diff");
        browser.follow("Compare with version " + base);
    }

    @ParameterizedTest
    @EnumSource
    void slowerLineComesFirstAndLeadsToEachSidesText(EditedProgram program) {
        compareFromTheStartPage(program, "v1", "v2");

        Locator first = page.locator("tbody tr").first();
        assertThat(first).containsText(program.file + ":" + program.slowerLine);
        assertThat(first).containsText("edited line");
        assertThat(page.locator("tbody tr.grew:not(.noise)[title*='" + program.file + "']"))
                .hasCount(1);

        Locator pair = page.locator(".texts [aria-current]");
        assertThat(pair).isInViewport();
        assertThat(pair.locator(".code")).hasText(new String[] {EditedProgram.BEFORE, EditedProgram.AFTER});
        assertThat(pair.locator(".line-number")).hasText(new String[] {"" + program.baseLine, "" + program.slowerLine});
        assertThat(pair.locator(".figure"))
                .hasText(first.locator(".change, .cost").allTextContents().toArray(String[]::new));
        assertThat(page.locator(".texts .pair:has(.base.absent) .code"))
                .hasText(new String[] {"// Above.", "// One.", "// Two.", "if (rounds < 0) return 0;", "// Below."});

        Locator opened = page.locator(".listing [aria-current]");
        for (Locator link : List.of(first.getByText("was line " + program.baseLine), pair.locator(".base a"))) {
            link.click();
            assertThat(opened).containsText(EditedProgram.BEFORE);
            page.goBack();
        }
        for (Locator link : List.of(first.locator("a.place"), pair.locator(".selection a"))) {
            link.click();
            assertThat(opened).containsText(EditedProgram.AFTER);
            page.goBack();
        }
    }

    /** Two runs differ by chance, and now and then by more than noise, so here both sides have one run's samples, and a few more. */
    @ParameterizedTest
    @EnumSource
    void unchangedCodeOnMovedLinesGivesNoFinding(EditedProgram program) {
        browser.open("service=" + program.replayed() + "&view=diff&version=v3&base_version=v2");

        assertThat(page.locator("tbody tr")
                        .getByText("was line " + program.slowerLine)
                        .first())
                .isVisible();
        assertThat(page.locator("tbody tr:not(.noise)")).hasCount(0);
        Assertions.assertThat(page.locator("tbody .change").allTextContents())
                .anyMatch(change -> change.startsWith("+"));
    }

    @ParameterizedTest
    @EnumSource
    void unchangedCodeOnMovedLinesIsPairedBetweenTwoRuns(EditedProgram program) {
        compareFromTheStartPage(program, "v2", "v3");

        Locator own = page.locator("tbody tr[title*='" + program.file + ":" + (program.slowerLine + 2) + "']");
        assertThat(own.getByText("was line " + program.slowerLine).first()).isVisible();
        assertThat(page.locator("tbody tr[title*='" + program.file + "']:has-text('edited line')"))
                .hasCount(0);
        assertThat(page.locator("tbody tr[title*='" + program.file + "']:has-text('work'):has-text('whole function')"))
                .hasCount(0);
    }

    @Test
    void plantedRegressionIsAtTheTopOfTheDiffAndNoiseIsGrey() {
        browser.open(SHOP + "&view=diff&version=new");
        browser.follow("Compare with version old");

        Locator rows = page.locator("tbody tr");
        assertThat(rows.first()).hasAttribute("title", PlantedShop.FILE + ":2:3");
        assertThat(rows.locator(".change")).hasText(new String[] {"+15.00", "−15.10", "+0.10", "0"});
        assertThat(rows).hasClass(new String[] {"grew", "shrank", "grew noise", "shrank noise"});
    }

    @Test
    void textsFollowTheSelectedRowWhichTheUrlKeeps() {
        browser.open(SHOP + "&view=diff&version=new&base_version=old");
        Locator pair = page.locator(".texts [aria-current]");
        assertThat(pair).containsText("tax();");

        page.locator("tbody .change").first().click();
        page.keyboard().press("ArrowDown");
        assertThat(pair).containsText(PlantedShop.COMMENT);
        page.keyboard().press("ArrowDown");
        assertThat(pair).containsText("log();");
        page.reload();
        assertThat(pair.locator(".figure")).hasText(new String[] {"+0.10", "+52 ms"});
        // These samples all have one time, and so no duration.
        assertThat(page.locator(".diff .outcome")).containsText("Cores unknown");
    }

    @Test
    void runThatIsSlowerEverywhereShowsInCoresAndAMissingTextIsNamed() {
        browser.open(SHOP + "&view=diff&version=twice&base_version=untagged");

        assertThat(page.locator(".verdict")).containsText("Cores rose evenly");
        assertThat(page.locator(".diff .outcome")).containsText("Cores 0.100 → 0.200 +100%");
        assertThat(page.locator("tbody .cost")).hasText("+0.100");
        assertThat(page.locator(".texts .missing")).hasText(new Pattern[] {
            Pattern.compile("The base's text is missing.* untagged"), Pattern.compile("^twice is a branch")
        });
        assertThat(page.locator(".texts .selection .code").last()).hasText("log();");
    }

    @Test
    void baseInAnotherServiceHasItsOwnVersionAndEvent() {
        browser.open(SHOP + "&view=diff&version=new&event=cpu-clock");
        choose("Base", "service JAVA");
        choose("Its version", "v1");

        assertThat(page.locator("select[data-key='Its event']")).hasValue("cpu");
        page.locator("tbody tr[title*='App.java']").first().locator(".change").click();
        assertThat(page.locator(".texts")).containsText("That service has no samples in this file.");
        assertThat(page.locator(".texts .title.base")).containsText("App.java");
        page.locator(".texts .pair:has-text('" + EditedProgram.BEFORE + "') .base a")
                .click();
        assertThat(page.locator(".listing [aria-current]")).containsText(EditedProgram.BEFORE);
    }

    @Test
    void selectionIsNotComparedWithItself() {
        browser.open(SHOP + "&view=diff&version=new&base_version=new");
        assertThat(page.locator("main")).containsText("A selection is not compared with itself");

        browser.follow("Compare with version old");
        assertThat(page.locator("tbody tr")).hasCount(4);
    }
}
