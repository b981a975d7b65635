package dev.hotline.testkit;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Surefire reports nothing of a class whose set-up is aborted, or of a test whose source of arguments is. This lists
 * the reasons beside its reports, so that the launcher counts them with the other skips.
 */
public final class AbortedGroups implements TestExecutionListener {
    private static final Path REPORTS = Path.of("target/surefire-reports");

    @Override
    public void executionFinished(TestIdentifier group, TestExecutionResult result) {
        if (group.isTest() || result.getStatus() != TestExecutionResult.Status.ABORTED) return;
        String reason = result.getThrowable().orElseThrow().toString().replace('\n', ' ');
        try {
            Files.writeString(
                    Files.createDirectories(REPORTS).resolve("groups.aborted"), reason + "\n", CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
