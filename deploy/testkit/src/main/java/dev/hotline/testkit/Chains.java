package dev.hotline.testkit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a tool says of each address, innermost frame first, and what it warned of. */
public record Chains(Map<Long, List<Chains.Frame>> byAddress, String warnings) {
    /** Unknown is empty or 0. */
    public record Frame(String function, String file, int line, int column) {
        public String place() {
            return line == 0 ? "" : file + ":" + line + ":" + column;
        }
    }

    public static Chains llvm(Workshop shop, Object binary, List<Long> addresses)
            throws IOException, InterruptedException {
        Files.writeString(shop.file("addresses"), hexLines(addresses));
        Iterator<String> lines = shop.run("llvm-symbolizer --addresses --obj=" + binary + " < addresses")
                .lines()
                .iterator();
        Map<String, String> paths = new HashMap<>();
        Map<Long, List<Frame>> chains = new HashMap<>();
        while (lines.hasNext()) {
            List<Frame> chain = new ArrayList<>();
            chains.put(Long.decode(lines.next()), chain);
            for (String function = lines.next(); !function.isEmpty(); function = lines.next()) {
                String place = lines.next();
                int columnAt = place.lastIndexOf(':');
                int lineAt = place.lastIndexOf(':', columnAt - 1);
                chain.add(new Frame(
                        function,
                        paths.computeIfAbsent(place.substring(0, lineAt), Chains::pathOf),
                        Integer.parseInt(place.substring(lineAt + 1, columnAt)),
                        Integer.parseInt(place.substring(columnAt + 1))));
            }
        }
        return new Chains(chains, "");
    }

    /** LLVM 14 puts a relative compilation folder before itself, as in ./malloc/./malloc/malloc.c. */
    private static String pathOf(String printed) {
        return Path.of(printed.replaceFirst("^(\\./[^.]+/)\\1", "$1"))
                .normalize()
                .toString();
    }

    public static String hexLines(List<Long> addresses) {
        return addresses.stream()
                .distinct()
                .map(address -> "0x" + Long.toHexString(address) + "\n")
                .collect(Collectors.joining());
    }

    public List<Frame> at(long address) {
        return requireNonNull(byAddress.get(address));
    }

    public List<String> placesAt(long address) {
        return at(address).stream().map(Frame::place).toList();
    }

    /** A line for each address at which the chains of file, line and column differ. */
    public List<String> differencesFrom(Chains oracle, List<Long> addresses) {
        return addresses.stream()
                .filter(address -> !placesAt(address).equals(oracle.placesAt(address)))
                .map(address -> "0x%x: %s, not %s".formatted(address, at(address), oracle.at(address)))
                .toList();
    }

    public long countWithLines() {
        return byAddress.values().stream()
                .filter(chain -> chain.getFirst().line() > 0)
                .count();
    }

    public long countInlined() {
        return byAddress.values().stream().filter(chain -> chain.size() > 1).count();
    }

    public Set<String> functions() {
        return byAddress.values().stream()
                .flatMap(List::stream)
                .map(Frame::function)
                .collect(Collectors.toSet());
    }
}
