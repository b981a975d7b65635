package dev.hotline.formats.folded;

import dev.hotline.files.TextFiles;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.model.Limits;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.LineNumberReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** A line that is not blank, split before its last word. That word is the count, unless the line is a comment. */
record FoldedLine(String text, String stack, String lastWord) {
    static FoldedLine of(String text) {
        int wordAt = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\t')) + 1;
        return new FoldedLine(text, text.substring(0, wordAt).strip(), text.substring(wordAt));
    }

    /** A {@link BadProfileException} of the action's gains the line's number. */
    static void forEach(byte[] content, Consumer<FoldedLine> action) {
        forEach(content, action, fault -> {
            throw fault;
        });
    }

    /** The same, where it then goes to {@code faults}. */
    static void forEach(byte[] content, Consumer<FoldedLine> action, Consumer<BadProfileException> faults) {
        try (LineNumberReader lines = TextFiles.records(TextFiles.open(new ByteArrayInputStream(content)))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                try {
                    if (!line.isBlank()) action.accept(of(line.strip()));
                } catch (BadProfileException e) {
                    faults.accept(e.in("line " + lines.getLineNumber()));
                }
            }
        } catch (CharacterCodingException e) {
            throw new BadProfileException(TextFiles.NOT_UTF_8).in("line " + firstUndecodedLine(content));
        } catch (IOException impossibleInMemory) {
            throw new UncheckedIOException(impossibleInMemory);
        }
    }

    /** The decoder reads ahead, so its error has no place. */
    private static long firstUndecodedLine(byte[] content) {
        try (BufferedReader text = TextFiles.openLeniently(new ByteArrayInputStream(content))) {
            return 1
                    + text.lines().takeWhile(line -> line.indexOf('\uFFFD') < 0).count();
        } catch (IOException impossibleInMemory) {
            throw new UncheckedIOException(impossibleInMemory);
        }
    }

    /** The innermost first, and one more than the limit, so that a deeper sample is marked as cut. */
    static long[] addressesOf(String stack, ToLongFunction<String> addressOfFrame) {
        LongStream.Builder innermostFirst = LongStream.builder();
        for (int end = stack.length(), depth = 0; end > 0 && depth <= Limits.MAX_STACK_DEPTH; depth++) {
            int start = stack.lastIndexOf(';', end - 1) + 1;
            if (start < end) innermostFirst.add(addressOfFrame.applyAsLong(stack.substring(start, end)));
            end = start - 1;
        }
        return innermostFirst.build().toArray();
    }
}
