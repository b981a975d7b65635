package dev.hotline.store.profile;

import dev.hotline.model.Counts;
import dev.hotline.model.Coverage;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.List;
import java.util.Map;

/** Makes up profiles to compare. */
final class Runs {
    private Runs() {}

    static Site site(String file, String function, int functionLine, int line) {
        return Site.resolved(
                Position.at(new SourceFunction(function, file, functionLine, 1), file, line, null),
                Kind.NATIVE,
                null,
                false);
    }

    static Counts counts(long samples, long weight) {
        return new Counts(samples, samples, samples, weight, weight, weight);
    }

    static EventProfile of(String unit, Map<Site, Counts> rows) {
        return of(EventType.implied("event", unit), rows);
    }

    static EventProfile of(EventType event, Map<Site, Counts> rows, Coverage... coverage) {
        Profile profile = new Profile();
        Series series = new Series(0, "shop", "", Map.of(), event);
        profile.coverage(series, List.of(coverage));
        rows.forEach((site, counts) -> profile.line(new LineRow(series, site, counts)));
        return profile.events().getFirst();
    }
}
