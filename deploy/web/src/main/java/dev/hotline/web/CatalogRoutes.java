package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.store.history.Bookmark;
import dev.hotline.store.history.Selection;
import dev.hotline.store.history.Snapshot;

/** What there is to choose from. */
final class CatalogRoutes {
    private static final int MAX_LABEL_VALUES = 1000;

    private CatalogRoutes() {}

    static Route.Query services(Parameters parameters, boolean canReplay) {
        return history -> {
            Bookmark bookmark = history.bookmark(parameters.now());
            ObjectNode json = Json.object().set("services", Json.array(history.services().stream(), Json::of));
            json.putObject("snapshot")
                    .put("id", bookmark.toString())
                    .put("time", bookmark.time().toString());
            return json.put("can_replay", canReplay);
        };
    }

    static Route.Query labels(Parameters parameters) {
        Selection range = parameters.range();
        return history -> {
            Snapshot.Choices choices = history.choices(range);
            ObjectNode json = Json.object();
            json.set("events", Json.array(choices.events().stream(), Json::of));
            json.set("versions", Json.array(choices.versions().stream(), Json::of));
            ArrayNode labels = json.putArray("labels");
            choices.labels().forEach((name, values) -> {
                labels.addObject()
                        .put("name", name)
                        .putPOJO(
                                "values",
                                values.stream().limit(MAX_LABEL_VALUES).toList());
                if (values.size() > MAX_LABEL_VALUES)
                    history.notices()
                            .add("The label " + name + " has " + values.size() + " values, of which the first "
                                    + MAX_LABEL_VALUES + " are listed.");
            });
            return json;
        };
    }
}
