package dev.hotline.runtimes.sourcemap;

import dev.hotline.files.RecordedFiles;
import dev.hotline.model.Warning;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes V8's positions in generated scripts to their sources.
 *
 * <pre>{@code
 * SourceMaps maps = new SourceMaps(files, warnings);
 * TableBuilder table = new TableBuilder(maps.original(function)).row(0, maps.original(position));
 * }</pre>
 *
 * <p>Pass each value as V8 gave it, and not a result again. What has no column, no usable map or no segment comes back
 * as it was. The first use of a script reads its files, and its map stays in memory for the life of this object; so
 * make a new one when the scripts may have changed. Faults become warnings, once for each script, and nothing is
 * thrown. For use by one thread.
 */
public final class SourceMaps {
    private static final Set<String> SCRIPT_EXTENSIONS = Set.of("js", "cjs", "mjs", "jsx", "bundle", "jsbundle");

    private final @Nullable MapLoader loader;
    private final Map<String, Optional<MappedScript>> scriptsByName = new HashMap<>();
    /** One script may go by its path and by several URLs. */
    private final Map<String, Optional<MappedScript>> scriptsByPath;

    private final @Nullable LongFunction<Instant> dateOf;
    private long compiledNanos;

    // The rows of a table come in runs with one function.
    private SourceFunction lastGenerated = SourceFunction.UNKNOWN;
    private SourceFunction lastOriginal = SourceFunction.UNKNOWN;
    private @Nullable String lastWithoutMap;

    public SourceMaps(RecordedFiles files, Consumer<Warning> warnings) {
        this(new MapLoader(files, warnings), new HashMap<>(), null);
    }

    private SourceMaps(
            @Nullable MapLoader loader,
            Map<String, Optional<MappedScript>> scriptsByPath,
            @Nullable LongFunction<Instant> dateOf) {
        this.loader = loader;
        this.scriptsByPath = scriptsByPath;
        this.dateOf = dateOf;
    }

    /** The same maps, less those of scripts that were written after this process first compiled them. */
    public SourceMaps ofOneProcess(LongFunction<Instant> dateOfNanos) {
        return new SourceMaps(loader, scriptsByPath, dateOfNanos);
    }

    /** The time of the code whose positions come next. */
    public void compiledAt(long timeNanos) {
        compiledNanos = timeNanos;
    }

    /** Reads no file, and changes nothing. */
    public static SourceMaps none() {
        return new SourceMaps(null, Map.of(), null);
    }

    /** The function's place in its source, under its original name if the map gives that. */
    public SourceFunction original(SourceFunction function) {
        String file = function.file();
        Integer line = function.line();
        Integer column = function.column();
        if (file == null || line == null || column == null) return function;
        MappedScript script = scriptOf(file);
        if (script == null) return function;
        if (!function.equals(lastGenerated)) {
            lastOriginal = script.original(function.name(), file, line, column);
            lastGenerated = function;
        }
        return lastOriginal;
    }

    /** The position in its source, and so too its function and the calls that it was inlined into. */
    public Position original(Position position) {
        if (position.inlinedInto() == null
                && hasNoMap(position.file())
                && hasNoMap(position.function().file())) return position;
        Position call = position.inlinedInto();
        return original(position, original(position.function()), call == null ? null : original(call));
    }

    /** {@code function} and {@code call} are already mapped. */
    private Position original(Position position, SourceFunction function, @Nullable Position call) {
        String file = position.file();
        Integer line = position.line();
        Integer column = position.column();
        if (line == null && Objects.equals(file, position.function().file())) {
            file = function.file();
        } else if (file != null && line != null && column != null) {
            MappedScript script = scriptOf(file);
            MappedScript.Place place = script == null ? null : script.original(file, line, column);
            if (place != null) {
                file = place.file();
                line = place.line();
                column = place.column();
            }
        }
        return new Position(
                function, file, line, column, position.bytecodeIndex(), position.hidden(), position.inferred(), call);
    }

    /**
     * The same for another profiler's position, which may be of any language and may lack its column or its function's.
     * A line with no column is mapped only if all of its code came from one line of one source.
     */
    public Position originalOfImported(Position position) {
        Position call = position.inlinedInto() == null ? null : originalOfImported(position.inlinedInto());
        String file = position.file();
        MappedScript script = file != null && mayBeScript(file) ? scriptOf(file) : null;
        if (file == null || script == null) return position.withInlinedInto(call);
        SourceFunction function = functionOfImported(position, script, file);
        Integer line = position.line();
        if (line == null || position.column() != null) return original(position, function, call);
        MappedScript.Origin origin = script.originOf(line);
        if (origin.line() != null)
            return new Position(
                    function, origin.file(), origin.line(), null, null, position.hidden(), position.inferred(), call);
        if (origin.isMapped() && loader != null) loader.warnOfMixedLines(RecordedFiles.pathOf(file));
        return original(position, function, call);
    }

    /** This spares reading the sources of a Go or a C++ program. Node runs a file with no extension too. */
    private static boolean mayBeScript(String file) {
        String path = RecordedFiles.pathOf(file);
        String name = path.substring(path.lastIndexOf('/') + 1);
        return !name.contains(".") || SCRIPT_EXTENSIONS.contains(name.substring(name.lastIndexOf('.') + 1));
    }

    /** pprof and OTLP give a function no column, and Node's writers give it no line. It is then where its position is. */
    private SourceFunction functionOfImported(Position position, MappedScript script, String file) {
        SourceFunction function = position.function();
        if (function.column() != null) return original(function);
        Integer line = position.line();
        Integer column = position.column();
        MappedScript.Origin start = function.line() == null ? null : script.originOf(function.line());
        if (start != null && start.file() != null)
            return new SourceFunction(function.name(), start.file(), start.line(), null);
        if (line == null) return function;
        // Node's writers give a frame the position of its function, and there the map may have that function's name.
        SourceFunction there = column == null
                ? new SourceFunction(function.name(), script.originOf(line).file(), null, null)
                : script.original(function.name(), file, line, column);
        return there.file() == null || file.equals(there.file())
                ? function
                : new SourceFunction(there.name(), there.file(), null, null);
    }

    /** As far as is known without reading anything. */
    @SuppressWarnings({"ReferenceEquality", "StringEquality"}) // The rows of a table have the very same name.
    private boolean hasNoMap(@Nullable String name) {
        if (loader == null || name == null || name == lastWithoutMap) return true;
        if (!Optional.empty().equals(scriptsByName.get(name))) return false;
        lastWithoutMap = name;
        return true;
    }

    private @Nullable MappedScript scriptOf(String name) {
        if (loader == null) return null;
        Optional<MappedScript> script = scriptsByName.get(name);
        if (script == null) {
            script = scriptsByPath.computeIfAbsent(
                    RecordedFiles.pathOf(name), path -> Optional.ofNullable(loader.load(path)));
            if (script.isPresent()
                    && dateOf != null
                    && compiledNanos != 0
                    && loader.warnIfRebuilt(RecordedFiles.pathOf(name), dateOf.apply(compiledNanos)))
                script = Optional.empty();
            scriptsByName.put(name, script);
        }
        return script.orElse(null);
    }
}
