package dev.hotline.runtimes.classes;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds class files in this JDK and on a recorded class path, and never among Hotline's own. Nothing is loaded. */
final class ClassPath implements AutoCloseable {
    private static final int MAX_CLASS_BYTES = 16 << 20;
    /** The questions about one class come close together. */
    private static final int MAX_RECENT_CLASSES = 64;

    private final @Nullable UnaryOperator<Path> locate;
    private final Map<String, Module> jdkModulesByPackage = new HashMap<>();
    private final LinkedHashMap<String, Optional<ClassModel>> recent = new LinkedHashMap<>();
    private String workingFolder = "";
    private String recorded = "";
    private boolean hasEntries;
    private @Nullable URLClassLoader finder;

    /** With no {@code locate}, it has only this JDK's classes. */
    ClassPath(@Nullable UnaryOperator<Path> locate) {
        this.locate = locate;
    }

    void use(String folder, String classPath) {
        if (hasEntries && folder.equals(workingFolder) && classPath.equals(recorded)) return;
        try {
            close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        workingFolder = folder;
        recorded = classPath;
        hasEntries = true;
    }

    @Nullable
    ClassModel find(String className) throws IOException {
        Optional<ClassModel> model = recent.remove(className);
        if (model == null) {
            try (InputStream in = open(className)) {
                model = in == null
                        ? Optional.empty()
                        : Optional.of(ClassFile.of().parse(in.readNBytes(MAX_CLASS_BYTES)));
            }
        }
        recent.put(className, model);
        if (recent.size() > MAX_RECENT_CLASSES) recent.pollFirstEntry();
        return model.orElse(null);
    }

    private @Nullable InputStream open(String className) throws IOException {
        String file = className.replace('.', '/') + ".class";
        if (jdkModulesByPackage.isEmpty()) {
            for (Module module : ModuleLayer.boot().modules())
                module.getPackages().forEach(name -> jdkModulesByPackage.put(name, module));
        }
        // This JDK's classes stand in for the recorded one's. Their files keep their names from release to release.
        Module module = jdkModulesByPackage.get(className.substring(0, Math.max(0, className.lastIndexOf('.'))));
        if (module != null) return module.getResourceAsStream(file);
        if (locate == null || !hasEntries) return null;
        if (finder == null) finder = new URLClassLoader(entriesHere(locate), null);
        // The loader's own search starts with every module of the JDK, which is slow for a class that is in none.
        return finder.findResource(file) == null ? null : finder.getResourceAsStream(file);
    }

    private URL[] entriesHere(UnaryOperator<Path> locator) throws IOException {
        List<URL> entries = new ArrayList<>();
        for (String entry : recorded.split(":", -1)) {
            try {
                Path here = locator.apply(Path.of(workingFolder).resolve(entry));
                if (Files.isDirectory(here) || Files.isRegularFile(here))
                    entries.add(here.toUri().toURL());
            } catch (InvalidPathException _) {
                // It is of another system.
            }
        }
        return entries.toArray(URL[]::new);
    }

    @Override
    public void close() throws IOException {
        recent.clear();
        if (finder != null) finder.close();
        finder = null;
    }
}
