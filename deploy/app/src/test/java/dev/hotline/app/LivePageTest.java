package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.RequestOptions;
import dev.hotline.producer.Event;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.producer.ProfiledProcess;
import dev.hotline.producer.Sample;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.store.history.HeldCounts;
import dev.hotline.store.profile.source.SourceRoots;
import dev.hotline.testkit.Live;
import dev.hotline.web.WebServer;
import dev.hotline.web.listen.Access;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What surrounds the views, while counts keep coming: the snapshot, the pickers, downloads and the token. */
@Live
class LivePageTest {
    private static final Event CPU = new Event("cpu", "nanoseconds");
    private static final String TOKEN = "0123456789abcdef";

    @RegisterExtension
    static final OpenPage site = new OpenPage();

    private static Page page;

    @BeforeAll
    static void startAndPublish(@TempDir Path folder) throws Exception {
        page = site.start(folder);
        send("mixed", "v1", CPU, 5);
        send("mixed", "v2", new Event("alloc", "bytes"), 7);
        site.awaitSamples("service=mixed&version=v1", 5);
        site.awaitSamples("service=mixed&version=v2", 7);
    }

    /** Each sample weighs a million, and is on line 2 of a.js, which line 1 calls. */
    private static void send(String service, String version, Event event, int sampleCount) {
        SourceFunction function = new SourceFunction("work", "a.js", 1, 1);
        TableBuilder table = new TableBuilder(function);
        table.row(0, Position.at(function, "a.js", 1, 1));
        table.row(0x10, Position.at(function, "a.js", 2, 1));
        Code code = table.build(Kind.OPTIMIZED, "tier");
        long nowNanos = System.nanoTime();
        try (HotlineProducer producer = HotlineProducer.builder().blocking().connect(site.bootstrap());
                ProfiledProcess process = producer.process(
                        new ProcessLabels(service, version, Map.of()),
                        epoch -> epoch.load(nowNanos, 0x1000, 0x20, code))) {
            for (int count = 0; count < sampleCount; count++)
                process.sample(Sample.of(event, nowNanos + 1, 1_000_000, 0x1014, 0x1004));
        }
    }

    private static Locator button(Page on, String name) {
        return on.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    private static String downloadFolded() throws IOException {
        button(page, "Download").click();
        Download download = page.waitForDownload(() -> page.getByText("Folded").click());
        page.keyboard().press("Escape");
        assertThat(download.suggestedFilename()).isEqualTo("live.folded");
        return Files.readString(download.path());
    }

    @Test
    void everyViewPanelAndDownloadCountsTheSameSamplesUntilRefresh() throws IOException {
        send("live", "v1", CPU, 100);
        site.awaitSamples("service=live", 100);
        site.awaitStacks("service=live");
        site.open("service=live&view=files");
        send("live", "v1", CPU, 50);
        send("live", "v2", CPU, 25);
        site.awaitSamples("service=live", 175);
        site.awaitStacks("service=live");

        for (String view : List.of("Flame graph", "Functions", "Source", "Diff", "Lines")) {
            site.follow(view);
            assertThat(page.locator("footer")).containsText("100 samples");
        }
        assertThat(page.getByLabel("Callers").getByTitle("100 ms")).isVisible();
        assertThat(page.locator("#picker")).not().containsText("v2");
        button(page, "15m").click();
        site.awaitView();
        assertThat(page.locator("#timeline")).containsText("Tallest bar: 0.00167 cores, or 100 ms in 1 minute");
        assertThat(downloadFolded()).endsWith(" 100\n");

        button(page, "Refresh").click();
        assertThat(page.locator("footer")).containsText("175 samples");
        assertThat(page.getByLabel("Callers").getByTitle("175 ms")).isVisible();
        assertThat(downloadFolded()).endsWith(" 175\n");
    }

    @Test
    void eventPickerNamesTheEventThatAVersionLeaves() {
        site.open("service=mixed&view=lines");
        Locator event = page.locator("select[data-key=Event] option:checked");
        assertThat(event).hasText("cpu");

        page.locator("select[data-key=Version]").selectOption("v2");
        assertThat(page.locator("tbody tr").first()).containsText("7 MB");
        assertThat(event).hasText("alloc");
    }

    @Test
    void timesAreTypedInTheZoneThatIsShownAndAStepBackGivesTheMinuteBefore() {
        try (BrowserContext india =
                page.context().browser().newContext(new Browser.NewContextOptions().setTimezoneId("Asia/Kolkata"))) {
            Page there = india.newPage();
            // A whole hour in UTC is half past in India, so the range holds no midnight.
            Instant start = Instant.now().truncatedTo(ChronoUnit.HOURS).minusSeconds(3600);
            LocalDateTime local = LocalDateTime.ofInstant(start, ZoneId.of("Asia/Kolkata"));
            String hour = local.toLocalTime().toString().substring(0, 2);
            there.navigate(site.origin() + "/?service=mixed&from=" + start + "&to=" + start.plusSeconds(600));
            Locator range = there.locator("[popovertarget=range-editor]");
            assertThat(range).containsText(hour + ":30 – " + hour + ":40");
            range.click();
            Locator from = there.locator("#range-editor input").first();
            assertThat(from).hasValue(local.toLocalDate() + " " + hour + ":30");

            from.fill(local.toLocalDate() + " " + hour + ":39");
            from.press("Enter");
            assertThat(range).containsText(hour + ":39 – " + hour + ":40");
            assertThat(range).isFocused();
            assertThat(there.url()).contains("from=" + start.plusSeconds(540));

            button(there, "Earlier").click();
            assertThat(range).containsText(hour + ":38 – " + hour + ":39");
        }
    }

    @Test
    void emptySelectionOffersNoDownload() {
        site.open("service=mixed&version=v1&event=alloc");
        button(page, "Download").click();
        assertThat(page.locator("#downloads")).containsText("there is nothing to download");
        assertThat(page.locator("#downloads a")).hasCount(0);
    }

    @Test
    void tokenAsThePasswordInTheAddressWorksAndAWrongOneIsCalledWrong() throws IOException {
        try (WebServer server = new WebServer(
                        new Access("127.0.0.1", 0, TOKEN, null, /* isForOwner= */ false, Set.of(), null),
                        new WebServer.Content(
                                new HeldCounts(), null, new SourceRoots(List.of()), InstantSource.system(), List::of),
                        _ -> {},
                        _ -> {});
                BrowserContext guarded = page.context().browser().newContext()) {
            Page there = guarded.newPage();
            there.navigate(server.url().replace("://", "://me:" + TOKEN + "@"));
            assertThat(there.locator("main")).containsText("No profiles yet");

            // As after a restart with another token. The test asks in the browser's place, which would open a dialog.
            there.route(
                    Pattern.compile("/api/"),
                    route -> route.fulfill(new Route.FulfillOptions()
                            .setResponse(guarded.request()
                                    .get(
                                            server.url() + "api/services",
                                            RequestOptions.create().setHeader("Authorization", "Bearer old")))));
            button(there, "Refresh").click();
            assertThat(there.getByRole(AriaRole.ALERT)).containsText("The token is wrong.");
        }
    }
}
