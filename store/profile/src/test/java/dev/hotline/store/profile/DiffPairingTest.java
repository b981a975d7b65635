package dev.hotline.store.profile;

import static dev.hotline.store.profile.Runs.site;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import java.util.List;
import org.junit.jupiter.api.Test;

final class DiffPairingTest {
    /** As V8 names such a function. */
    private static final String ANONYMOUS = "";

    @Test
    void linesFollowTheirFunctionIntoAnotherBuildAndFolder() {
        List<Site> base = List.of(
                built(site("/srv/v1/a.c", "f", 10, 12), "/srv/v1/shop-1", "aa"),
                built(site("/srv/v1/a.c", "f", 10, 15), "/srv/v1/shop-1", "aa"));
        List<Site> now = List.of(
                built(site("/srv/v2/a.c", "f", 13, 15), "/srv/v2/shop-2", "bb"),
                built(site("/srv/v2/a.c", "f", 13, 18), "/srv/v2/shop-2", "bb"));

        assertThat(rows(base, now, Grouping.LINE))
                .containsExactly("/srv/v2/a.c:15 was 12, 1 to 1", "/srv/v2/a.c:18 was 15, 1 to 1");
        assertThat(rows(base, now, Grouping.FUNCTION)).containsExactly("/srv/v2/a.c:13 was 10, 2 to 2");
    }

    @Test
    void buildsOnOneSideAreSummed() {
        Site line = site("a.c", "f", 1, 2);

        assertThat(lines(
                        List.of(built(line, "/shop", "aa")),
                        List.of(built(line, "/shop", "aa"), built(line, "/shop", "bb"))))
                .containsExactly("a.c:2, 1 to 2");
    }

    @Test
    void codeWithoutSymbolsIsPairedByModule() {
        assertThat(lines(
                        List.of(stripped("/v1/shop", "aa"), stripped("/v1/libold.so", "cc")),
                        List.of(stripped("/v2/shop", "bb"))))
                .containsExactlyInAnyOrder("null:null, 1 to 1", "null:null, 1 to 0");
    }

    @Test
    void filesOfOneNameArePairedByTheirFolders() {
        assertThat(lines(
                        List.of(site("/v1/a/index.js", "f", 1, 2), site("/v1/b/index.js", "f", 5, 6)),
                        List.of(site("/v2/a/index.js", "f", 1, 2), site("/v2/b/index.js", "f", 5, 6))))
                .containsExactly("/v2/a/index.js:2, 1 to 1", "/v2/b/index.js:6, 1 to 1");
    }

    @Test
    void fileWithTwoEqualCandidatesIsNotPaired() {
        assertThat(lines(
                        List.of(site("/v1/index.js", "f", 1, 2)),
                        List.of(site("/v2/index.js", "f", 1, 2), site("/v3/index.js", "f", 1, 2))))
                .hasSize(3);
    }

    @Test
    void dependencyIsNotPairedWithTheProgramsOwnFile() {
        assertThat(lines(
                        List.of(site("/v1/node_modules/x/index.js", "f", 1, 2)),
                        List.of(site("/v2/index.js", "f", 1, 2))))
                .hasSize(2);
    }

    @Test
    void folderThatIsStillInUseWasNotRenamed() {
        Site kept = site("/app/a/main.js", "main", 1, 2);

        assertThat(lines(
                        List.of(kept, site("/app/a/util.js", "f", 1, 2)),
                        List.of(kept, site("/app/b/util.js", "f", 1, 2))))
                .hasSize(3);
    }

    @Test
    void anonymousFunctionsMoveWithTheirNamedNeighbour() {
        assertThat(lines(
                        List.of(
                                site("a.js", "f", 1, 2),
                                site("a.js", ANONYMOUS, 10, 11),
                                site("a.js", ANONYMOUS, 20, 21)),
                        List.of(
                                site("a.js", "f", 11, 12),
                                site("a.js", ANONYMOUS, 20, 21),
                                site("a.js", ANONYMOUS, 30, 31))))
                .containsExactly("a.js:12 was 2, 1 to 1", "a.js:21 was 11, 1 to 1", "a.js:31 was 21, 1 to 1");
    }

    @Test
    void anonymousFunctionIsNotPairedByItsName() {
        assertThat(lines(List.of(site("a.js", ANONYMOUS, 10, 11)), List.of(site("a.js", ANONYMOUS, 20, 21))))
                .containsExactly("a.js:21, 0 to 1", "a.js:11, 1 to 0");
    }

    @Test
    void overloadsThatMovedWithNothingToGoByAreNotPaired() {
        assertThat(lines(
                        List.of(site("a.cc", "f", 10, 11), site("a.cc", "f", 20, 21)),
                        List.of(site("a.cc", "f", 13, 14), site("a.cc", "f", 23, 24))))
                .hasSize(4);
    }

    @Test
    void anotherOverloadIsNoMoveWhileTheFileBelowIsInPlace() {
        Site below = site("a.cc", "main", 30, 31);

        assertThat(lines(List.of(site("a.cc", "f", 10, 11), below), List.of(site("a.cc", "f", 20, 21), below)))
                .containsExactly("a.cc:21, 0 to 1", "a.cc:31, 1 to 1", "a.cc:11, 1 to 0");
    }

    @Test
    void editWithinAFunctionSplitsItsLinesAndNotTheFunction() {
        List<Site> base = List.of(site("a.c", "f", 10, 12));
        List<Site> now = List.of(site("a.c", "f", 10, 13));

        assertThat(lines(base, now)).containsExactly("a.c:13, 0 to 1", "a.c:12, 1 to 0");
        assertThat(rows(base, now, Grouping.FUNCTION)).containsExactly("a.c:10, 1 to 1");
    }

    private static Site built(Site site, String module, String buildId) {
        return new Site(site.position(), site.kind(), null, false, module, buildId, null, null);
    }

    private static Site stripped(String module, String buildId) {
        return new Site(Position.UNKNOWN, Kind.NATIVE, null, false, module, buildId, 64L, Reason.NO_SYMBOLS);
    }

    private static List<String> lines(List<Site> base, List<Site> now) {
        return rows(base, now, Grouping.LINE);
    }

    private static List<String> rows(List<Site> base, List<Site> now, Grouping grouping) {
        return Diff.between(oneSampleEach(base), oneSampleEach(now), grouping, Count.SELF, Builds.UNKNOWN).stream()
                .map(row -> "%s:%s%s, %d to %d"
                        .formatted(
                                row.site().position().file(),
                                row.site().position().line(),
                                row.baseLine() == null ? "" : " was " + row.baseLine(),
                                row.baseSamples(),
                                row.samples()))
                .toList();
    }

    private static EventProfile oneSampleEach(List<Site> sites) {
        return Runs.of("count", sites.stream().collect(toMap(site -> site, _ -> Runs.counts(1, 1))));
    }
}
