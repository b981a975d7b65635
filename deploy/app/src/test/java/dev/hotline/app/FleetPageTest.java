package dev.hotline.app;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.hotline.testkit.Live;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From the overview of a fleet down to one line. */
@Live
class FleetPageTest {
    private static final PlantedFleet FLEET = new PlantedFleet();

    @RegisterExtension
    static final OpenPage site = new OpenPage();

    private static Page page;

    @BeforeAll
    static void startAndSend(@TempDir Path folder) throws Exception {
        page = site.start(folder);
        FLEET.send(site.bootstrap());
        Api api = new Api(null, site.origin() + "/");
        await().atMost(Child.PATIENCE).until(() -> {
            JsonNode replay = api.get("top?replay=true&limit=1");
            return replay.at("/summary/samples").asLong() == PlantedFleet.SAMPLES
                    && replay.get("notices").isEmpty();
        });
        site.awaitSamples("", (int) PlantedFleet.SAMPLES);
    }

    private static Locator rowsOf(String label) {
        return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true))
                .locator("tbody tr, li");
    }

    @Test
    void overviewLeadsFromTheSlowerVersionToItsPodItsThreadAndItsLine() {
        site.open("");
        assertThat(page.locator(".overview .service")).hasText(new String[] {"cart", "ads", "login", "mail", "search"});
        assertThat(page.locator(".overview tbody tr").nth(1)).containsText("60.0%serve/srv/ads.js:2:5");
        assertThat(page.locator("#timeline")).containsText("Tallest bar: 2.5 cores");
        assertThat(page.locator(".finding:not(:empty)")).hasText("v1 → v2+40.00 pointsreprice/srv/cart.js:21:5");

        page.locator(".finding .grew").click();
        site.awaitView();
        assertThat(page.locator(".changes tbody tr").first()).containsText("reprice");

        site.follow("Who");
        assertThat(rowsOf("Pods").first()).hasText("30 s 60.0%" + PlantedFleet.HOT_POD);
        site.follow(PlantedFleet.HOT_POD);
        assertThat(rowsOf("Threads")).hasText(new String[] {"20 s 66.7%pricer", "10 s 33.3%main"});
        site.follow("pricer");
        assertThat(page.locator("footer")).containsText("2,000 samples");
        assertThat(page.locator("tbody tr").first()).containsText("19 s 95.0%/srv/cart.js:21:5");
        assertThat(page.locator("#notices")).isEmpty();

        for (int left = 1; left >= 0; left--) {
            page.locator(".chip").first().click();
            assertThat(page.locator(".chip")).hasCount(left);
        }
        assertThat(page.locator("footer")).containsText("5,000 samples");
        assertThat(page).not().hasURL(Pattern.compile("replay"));
    }

    @Test
    void libraryThatIsFirstInNoServiceIsFirstInTheFleet() {
        for (String service : PlantedFleet.SERVICES) {
            site.open("view=packages&service=" + service);
            assertThat(page.locator("tbody tr").first()).containsText(service + "own code");
        }
        site.open("");
        site.follow("Packages");
        assertThat(page.locator("tbody tr").first()).containsText("72 s 36.0%left-padnpm package");
        assertThat(rowsOf("Services"))
                .hasText(new String[] {"33.3%cart", "16.7%ads", "16.7%login", "16.7%mail", "16.7%search"});
        assertThat(rowsOf("Callers").first()).hasText("33.3%serve/srv/cart.js:3:5");

        site.follow("mail");
        assertThat(rowsOf("Callers")).hasText("100%serve/srv/mail.js:3:5");
    }

    @Test
    void linkFromATracerOpensThatTracesSamples() {
        site.open("service=mail&from=" + FLEET.start.toEpochMilli() + "&to="
                + FLEET.start.plusSeconds(90).toEpochMilli() + "&trace_id=" + PlantedFleet.TRACE);
        assertThat(page.locator("footer")).containsText("20 samples");
        assertThat(page.locator(".flame canvas")).isVisible();
        site.follow("Lines");
        assertThat(page.locator("tbody tr").nth(1)).containsText("80 ms 40.0%" + PlantedFleet.LIBRARY_FILE);
    }

    @Test
    void lessThanAMinuteIsShownToTheSecond() {
        site.open("service=ads&view=lines&from=" + FLEET.start.plusSeconds(6) + "&to=" + FLEET.start.plusSeconds(12));
        assertThat(page.locator("footer")).containsText("300 samples");
        assertThat(page.locator(".chart i")).hasCount(6);
    }

    @Test
    void replayShowsItsProgressAndIsCancelled() {
        List<Route> held = new ArrayList<>();
        page.route(Pattern.compile("/api/timeline.*replay"), held::add);
        try {
            page.navigate(site.origin() + "/?service=ads&label=pod=ads-1");
            assertThat(page.getByLabel("Replay")).isVisible();
            page.waitForResponse(
                    response -> response.request().method().equals("DELETE") && response.ok(),
                    () -> page.getByText("Cancel").click());
        } finally {
            held.forEach(Route::resume);
            page.unrouteAll();
        }
        site.awaitView();
    }
}
