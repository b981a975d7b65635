package dev.hotline.app.local;

import dev.hotline.app.cli.StatusException;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.cli.UsageException;
import dev.hotline.app.output.ChainReport;
import dev.hotline.app.output.Console;
import dev.hotline.app.output.Format;
import dev.hotline.binaries.symbols.Quality;
import dev.hotline.files.CaptureException;
import dev.hotline.files.TextFiles;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.store.symbols.AddressLookup;
import java.io.IOException;
import java.io.LineNumberReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "lookup",
        header = "Print the function, line and inlined calls at addresses of a binary.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline lookup /lib/x86_64-linux-gnu/libc.so.6 0x98930",
            "  hotline lookup ./server --format tsv < addresses.txt"
        })
public final class LookupCommand implements Subcommand {
    private static final Pattern WORD = Pattern.compile("[^\\s,]+");
    private static final int MAX_LISTED_ERRORS = 10;

    @Parameters(index = "0", paramLabel = "FILE", description = "An executable, a shared library or a debug file.")
    Path file = Path.of("");

    @Parameters(
            index = "1..*",
            paramLabel = "ADDRESS",
            description = "In hex, as `nm` and `objdump` show it. With none, they are read from standard input.")
    List<String> words = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "table|tsv|json",
            defaultValue = "table",
            description = "For a person (the default), or a row or a JSON line for each frame.")
    Format format = Format.TABLE;

    @Mixin
    SymbolOptions symbols = new SymbolOptions();

    @Override
    public void run(Console console) throws IOException {
        for (String word : words) {
            if (addressOf(word).isEmpty()) throw new UsageException(notAnAddress(word));
        }
        NativeTable table = symbols.tableOf(symbols.find(file, List.of(), console), console);
        if (!Quality.hasLines(table.info().getQuality())) {
            console.warn(file + ": it has " + Quality.describe(table.info().getQuality())
                    + ". For lines, give its debug file's folder with --symbols, or set DEBUGINFOD_URLS.");
        }
        AddressLookup lookup;
        try {
            lookup = new AddressLookup(table);
        } catch (BadRecordException e) {
            throw new CaptureException(file, e.getMessage() + ".");
        }
        ChainReport report = new ChainReport(format, console.out());
        for (String word : words) answer(addressOf(word).orElseThrow(), lookup, report);
        int badCount = words.isEmpty() ? answerInput(lookup, report, console) : 0;
        console.out().flush();
        if (badCount > MAX_LISTED_ERRORS)
            throw new IOException("standard input: " + badCount + " words in all are not addresses.");
        if (badCount > 0) throw new StatusException(1);
    }

    /** Returns how many words were not addresses. */
    private static int answerInput(AddressLookup lookup, ChainReport report, Console console) throws IOException {
        LineNumberReader lines = TextFiles.records(console.in());
        int badCount = 0;
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            for (Matcher word = WORD.matcher(line); word.find(); ) {
                OptionalLong address = addressOf(word.group());
                if (address.isPresent()) answer(address.getAsLong(), lookup, report);
                else if (++badCount <= MAX_LISTED_ERRORS) {
                    console.say(
                            "error: standard input, line " + lines.getLineNumber() + ": " + notAnAddress(word.group()));
                }
            }
            // A program at the other end may wait for this answer before it asks again.
            if (!lines.ready()) console.out().flush();
        }
        return badCount;
    }

    private static void answer(long address, AddressLookup lookup, ChainReport report) throws IOException {
        report.print(address, lookup.chainAt(address));
    }

    private static OptionalLong addressOf(String word) {
        try {
            int start = word.regionMatches(true, 0, "0x", 0, 2) ? 2 : 0;
            return OptionalLong.of(Long.parseUnsignedLong(word, start, word.length(), 16));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }

    private static String notAnAddress(String word) {
        return "'" + word.substring(0, Math.min(word.length(), 40))
                + "' is not an address. Expected up to 16 hex digits, such as 0x4f2a0.";
    }
}
