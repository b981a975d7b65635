package dev.hotline.formats.jfr;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A frame as JFR states it. A recording has millions, so equality is written out: a record's own is slow until the JIT has
 * warmed up, and most runs are short.
 */
record Frame(@Nullable Method method, int line, int bytecodeIndex, Type type) {
    enum Type {
        INTERPRETED,
        C1,
        /** By C2, if a profiler says so. The JDK tells only whether a frame is compiled. */
        COMPILED,
        INLINED,
        KERNEL,
        OTHER;

        static Type named(String description) {
            return switch (description) {
                case "Interpreted" -> INTERPRETED;
                case "C1 compiled" -> C1;
                case "JIT compiled" -> COMPILED;
                case "Inlined" -> INLINED;
                case "Kernel" -> KERNEL;
                default -> OTHER;
            };
        }
    }

    /** A class's name has dots. */
    record Method(
            String className, String name, String descriptor, boolean isNative, boolean isHidden, boolean isJava) {
        @Override
        public int hashCode() {
            return 31 * className.hashCode() + name.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Method that
                    && name.equals(that.name)
                    && className.equals(that.className)
                    && descriptor.equals(that.descriptor)
                    && isNative == that.isNative
                    && isHidden == that.isHidden;
        }
    }

    @Override
    public int hashCode() {
        return 1021 * (method == null ? 0 : method.hashCode()) + 8 * bytecodeIndex + type.hashCode();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Frame that
                && bytecodeIndex == that.bytecodeIndex
                && line == that.line
                && type == that.type
                && Objects.equals(method, that.method);
    }
}
