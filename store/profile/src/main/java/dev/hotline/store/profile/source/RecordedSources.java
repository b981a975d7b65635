package dev.hotline.store.profile.source;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.files.RecordedFiles;
import dev.hotline.files.TextFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a file where a recording has it, or its copy in the capture, unless it has changed since. It lists no folder's tree. */
public final class RecordedSources implements SourceFinder {
    /** A terminal shows single lines, so it can take a far larger bundle than the page can. */
    private static final SourceLimits LIMITS = new SourceLimits(0, 64 << 20, Integer.MAX_VALUE, 0, 0);

    private static final List<String> JVM_ROOTS =
            List.of("src/main/java", "src/test/java", "src/main/kotlin", "src/main/scala");

    private final RecordedFiles files;

    public RecordedSources(RecordedFiles files) {
        this.files = files;
    }

    @Override
    public SourceFile find(String recordedFile, @Nullable String version) {
        FileName name = FileName.of(recordedFile);
        boolean isOfJvm = name.form() == FileName.Form.JVM;
        RecordedFiles.Local local =
                isOfJvm ? inUsualRoots(recordedFile) : files.find(RecordedFiles.pathOf(recordedFile));
        if (local == null) return new SourceFile.Missing(recordedFile + " is not on this machine.");
        String origin = local.path().toString();
        try {
            if (local.isChanged()) throw new Refusal("%s has changed since the recording.", origin);
            if (Files.size(local.path()) > LIMITS.fileBytes())
                throw new Refusal("%s is over the limit of %d MiB.", origin, LIMITS.fileBytes() >> 20);
            String text = TextFiles.decodeLeniently(Files.readAllBytes(local.path()));
            if (isOfJvm && !name.isDeclaredIn(text)) throw new Refusal("%s is of another package.", origin);
            return new SourceFile.Found(Lines.of(text, name, origin, LIMITS), origin, false, null);
        } catch (IOException fault) {
            return new SourceFile.Missing(Refusal.explain(fault));
        }
    }

    /** A JVM knows a file only by its package. It is found if just one usual root of the working folder or its modules has it. */
    private RecordedFiles.@Nullable Local inUsualRoots(String file) {
        File here = new File("").getAbsoluteFile();
        Stream<File> modules = Stream.of(requireNonNullElse(here.listFiles(File::isDirectory), new File[0]));
        List<RecordedFiles.Local> found = Stream.concat(
                        Stream.of(here, new File(here, "src")),
                        Stream.concat(Stream.of(here), modules)
                                .flatMap(module -> JVM_ROOTS.stream().map(root -> new File(module, root))))
                .flatMap(root -> Stream.ofNullable(files.find(new File(root, file).getPath())))
                .toList();
        return found.size() == 1 ? found.getFirst() : null;
    }
}
