package dev.hotline.app.output;

import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.export.Records;
import dev.hotline.store.profile.export.View;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every row, tab separated and never quoted. An unknown part is an empty cell. */
public final class TsvReport {
    private TsvReport() {}

    public static void print(Profile profile, View view, Writer out) throws IOException {
        List<Records.Column> columns = Records.columns(view);
        out.write(row(columns.stream().map(Records.Column::name)));
        Records.forEach(
                profile.events(),
                view,
                item -> out.write(
                        row(columns.stream().map(column -> column.value().apply(item)))));
    }

    static String row(Stream<? extends @Nullable Object> values) {
        return values.map(value -> value instanceof String text ? Text.cell(text) : Objects.toString(value, ""))
                .collect(Collectors.joining("\t", "", "\n"));
    }
}
