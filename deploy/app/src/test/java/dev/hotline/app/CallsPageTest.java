package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.BoundingBox;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a hot function to the line that is behind it, in recordings of programs whose runtime sorts for them. */
@Live
class CallsPageTest {
    @RegisterExtension
    static final OpenPage browser = new OpenPage();

    private static final String SCRIPT_NAME = "scores-" + "with-a-very-long-name-".repeat(5) + ".js";
    private static final String SCRIPT = """
            function byScore(a, b) {
              for (let i = 0; i < 400; i++) a = (a * 31 + 77777) % 1000003;
              return (a & 1) - (b & 1);
            }
            function rank(items) {
              return items.sort(byScore);
            }
            for (let turn = 0; turn < 50000; turn++) rank(Array.from({ length: 4 }, (_, i) => i * turn));
            """;
    private static final String JAVA = """
            public class Ranks {
              static int byScore(Integer a, Integer b) {
                long x = a;
                for (int i = 0; i < 4000; i++) x = (x * 31 + 77777) % 1000003;
                return x < 0 ? 0 : a.compareTo(b);
              }
              static void rank(java.util.List<Integer> items) {
                items.sort(Ranks::byScore);
              }
              public static void main(String[] arguments) {
                for (int turn = 0; turn < 50; turn++)
                  rank(new java.util.ArrayList<>(new java.util.Random(turn).ints(200, 0, 9999).boxed().toList()));
              }
            }
            """;

    private static Page page;

    @BeforeAll
    static void recordAndPublish(@TempDir Path folder) throws Exception {
        Workshop shop = new Workshop(Files.createDirectory(folder.resolve("shop")));
        Files.writeString(shop.file(SCRIPT_NAME), SCRIPT);
        Files.writeString(shop.file("Ranks.java"), JAVA);
        shop.run("perf --version && " + Jdks.home(25).resolve("bin/javac") + " Ranks.java");
        record(folder, "node", "node", shop.file(SCRIPT_NAME));
        record(folder, "java", Jdks.home(25).resolve("bin/java"), "-Xmx64m", "-cp", shop.folder(), "Ranks");
        page = browser.start(folder, "--source-root", shop.folder());
        for (String runtime : List.of("node", "java")) browser.publish(folder.resolve(runtime), runtime, "1");
    }

    private static void record(Path folder, String output, Object... command) throws Exception {
        List<Object> arguments = new ArrayList<>(List.of("record", "--no-symbols", "--output", output, "--"));
        arguments.addAll(List.of(command));
        try (Child recorder = Child.hotline(folder, arguments.toArray())) {
            recorder.finish().succeeded();
        }
    }

    @BeforeEach
    void widen() {
        page.setViewportSize(1280, 720);
    }

    private static Locator selectedRow() {
        return page.locator("tbody tr[aria-current]");
    }

    private static Locator neighbours(String side) {
        return page.getByRole(AriaRole.REGION, new Page.GetByRoleOptions().setName(side))
                .locator("li");
    }

    @ParameterizedTest
    @CsvSource({"node, 6", "java, 8"})
    void callersLeadPastTheRuntimeToTheProgramsOwnLineAndBack(String service, String callLine) {
        browser.open("service=" + service);
        browser.follow("Functions");
        assertThat(selectedRow()).containsText("byScore");
        assertThat(neighbours("Callers").first()).not().containsText("rank");

        page.getByLabel("Skip the runtime’s frames").check();
        // V8 gives a call its line only once the caller is optimized, so there may be a second row with none.
        Locator call = neighbours("Callers")
                .filter(new Locator.FilterOptions().setHasText(":" + callLine))
                .first();
        assertThat(neighbours("Callers").first()).containsText("rank");
        call.locator("a.select").click();
        assertThat(page.locator("table.by-line")).isVisible();
        assertThat(selectedRow().locator(".numbers")).containsText(":" + callLine);

        assertThat(neighbours("Callees").first()).containsText("byScore");
        neighbours("Callees").first().locator("a.select").click();
        assertThat(page.locator("table.by-function")).isVisible();
        assertThat(selectedRow()).containsText("byScore");

        page.goBack();
        assertThat(page.locator("table.by-line")).isVisible();
        selectedRow().click();
        page.keyboard().press("Enter");
        assertThat(page.locator(".listing [aria-current]")).containsText("items.sort(");
        assertThat(page.locator(".doubt")).containsText("may differ from version 1");
    }

    @Test
    void callerWithNoFileIsSelectedEvenPastTheTablesEnd() {
        browser.open("service=node&view=functions&search=byScore");
        Locator caller = neighbours("Callers").first().locator("a.select");
        String name = caller.locator(".path").innerText();
        page.navigate(browser.origin() + "/" + caller.getAttribute("href") + "&limit=1");

        assertThat(page.locator("tbody tr")).hasCount(2);
        assertThat(selectedRow()).containsText(name.replace("\n", ""));
        assertThat(neighbours("Callees").first()).containsText("byScore");
    }

    @Test
    void javaMethodOpensAtItsOwnLineAndNotTheFilesHottest() {
        browser.open("service=java&view=functions&search=Ranks.rank");
        selectedRow().locator("a.place").click();

        assertThat(page.locator(".listing [aria-current]")).containsText("items.sort(");
    }

    @Test
    void eachRowOfFilesHasANameOfItsOwnWhichASearchFinds() {
        browser.open("service=node&view=files");
        List<String> names = page.locator("tbody td:nth-child(4)").allTextContents();

        assertThat(names).hasSizeGreaterThan(1).doesNotContain("–").doesNotHaveDuplicates();
        List<String> fileless = page.locator("tbody .function .path").allTextContents();
        assertThat(fileless).isNotEmpty();
        for (String name : fileless) {
            browser.open("service=node&view=files&search=" + URLEncoder.encode(name, StandardCharsets.UTF_8));
            assertThat(page.locator("tbody")).containsText(name);
        }
    }

    @Test
    void numberFindsItsLineAndElseTheTextThatHoldsIt() {
        browser.open("service=node&view=source&line=1");
        Locator finder = page.getByRole(AriaRole.SEARCHBOX);
        Locator line = page.locator(".listing [aria-current]");
        finder.fill("77777");
        finder.press("Enter");
        assertThat(line).hasAttribute("data-line", "2");

        finder.fill("5");
        finder.press("Enter");
        assertThat(line).hasAttribute("data-line", "5");
        finder.press("Enter");
        assertThat(line).containsText("turn < 50000");
    }

    @Test
    void onAPhoneTheNameComesFirstAndKeepsItsLineNumber() {
        page.setViewportSize(390, 800);
        browser.open("service=node&view=lines");
        BoundingBox numbers = selectedRow().locator(".numbers").boundingBox();
        BoundingBox cell = selectedRow().locator("td:has(.place)").boundingBox();

        assertThat(numbers.x + numbers.width).isLessThanOrEqualTo(Math.min(390, cell.x + cell.width));
        assertThat(cell.y).isLessThan(selectedRow().locator("td.number").first().boundingBox().y);
    }
}
