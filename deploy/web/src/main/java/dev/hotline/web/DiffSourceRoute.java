package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.store.history.Selected;
import dev.hotline.store.profile.Builds;
import dev.hotline.store.profile.Diff;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.SideBySide;
import dev.hotline.store.profile.source.SourceFile;
import dev.hotline.store.profile.source.SourceRoots;
import java.util.List;

/** One file's text on both sides of a diff, line beside line, with the diff's rows in that file. */
record DiffSourceRoute(SourceRoots roots) implements Route {
    private enum Side {
        SELECTION,
        BASE
    }

    @Override
    public Query read(Parameters parameters) {
        Comparison.Request request = Comparison.Request.read(parameters);
        String file = parameters.required("file");
        Side side = parameters.choice("side", List.of(Side.values()));
        return history -> {
            Comparison diff = new Comparison(history, roots, request, Grouping.LINE);
            SideBySide.Names names = SideBySide.namesOf(file, side == Side.BASE, diff.baseProfile, diff.profile);
            if (names == null)
                throw new BadQueryException("file", "it has no samples on that side. Choose one from the diff's rows.");
            return answer(diff, names);
        };
    }

    private ObjectNode answer(Comparison diff, SideBySide.Names names) {
        // A file with no samples in another service may be no part of it, though some commit of that name has it.
        boolean isOneService = diff.base.isOfSameServicesAs(diff.now);
        SourceFile absent = new SourceFile.Missing("That service has no samples in this file.");
        SourceFile before = isOneService || names.isInBase() ? textOf(diff.base, names.base()) : absent;
        SourceFile after = isOneService || names.isInNow() ? textOf(diff.now, names.now()) : absent;
        // The file on disk is likelier to be the selection's. Beside another text it would show edits that may be
        // false.
        if (diff.builds.versions() != Builds.Versions.SAME) {
            if (isFromDisk(before)) before = whyNotFromDisk(diff.base);
            if (isFromDisk(after) && before instanceof SourceFile.Found) after = whyNotFromDisk(diff.now);
        }
        ObjectNode json = Json.object();
        json.set("base", Json.withText(Json.object(), names.base(), before));
        json.set("selection", Json.withText(Json.object(), names.now(), after));
        json.set(
                "lines",
                Json.array(
                        SideBySide.linesOf(linesOf(before), linesOf(after)).stream(),
                        line -> Json.object()
                                .put("base_line", line.base())
                                .put("line", line.now())
                                .put("edited", line.isEdited())));
        return json.set("rows", Json.array(diff.changes.stream().filter(row -> isIn(row, names)), diff::jsonOf));
    }

    private static boolean isIn(Diff.Change row, SideBySide.Names names) {
        String name = row.samples().longValue() == 0 ? names.base() : names.now();
        return name.equals(row.site().position().file());
    }

    private SourceFile textOf(Selected side, String file) {
        List<String> versions = Comparison.versionsOf(side);
        return versions.size() == 1
                ? roots.find(file, versions.getFirst())
                : new SourceFile.Missing("This side has " + versions.size() + " versions. Choose one to see its text.");
    }

    private static boolean isFromDisk(SourceFile source) {
        return source instanceof SourceFile.Found found && !found.isOfVersion();
    }

    private static SourceFile whyNotFromDisk(Selected side) {
        String version = Comparison.versionsOf(side).getFirst();
        return new SourceFile.Missing(
                version.isEmpty()
                        ? "Its samples have no version. Send them with a commit or a tag as `--service-version`."
                        : "No `--source-root` has the file in a commit or a tag named " + version + ".");
    }

    private static List<String> linesOf(SourceFile source) {
        return source instanceof SourceFile.Found found ? found.lines() : List.of();
    }
}
