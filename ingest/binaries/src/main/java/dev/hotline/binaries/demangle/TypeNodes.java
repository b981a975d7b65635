package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.Node.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The printed parts of C++ types. */
final class TypeNodes {
    private TypeNodes() {}

    record Qualified(Node type, int qualifiers) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.printLeft(type);
            if (out.shape(type) == Shape.FUNCTION) out.append('(');
            // `T const` is const only once, whatever T is.
            Qualifiers.print(qualifiers & ~out.qualifiers(type), out);
        }

        @Override
        public void printRight(Printer out) {
            if (out.shape(type) == Shape.FUNCTION) out.append(')');
            out.printRight(type);
        }

        @Override
        public Shape shape(Printer out) {
            Shape shape = out.shape(type);
            return shape == Shape.FUNCTION ? Shape.WRAPPED : shape;
        }
    }

    /** A declarator that needs parentheses when its target is a function or an array. */
    interface Indirection extends Node {
        Node target();

        @Override
        default void printRight(Printer out) {
            Shape shape = out.shape(target());
            if (shape == Shape.PLAIN) return;
            if (shape != Shape.WRAPPED) out.append(')');
            out.printRight(target());
        }

        @Override
        default Shape shape(Printer out) {
            return out.shape(target()) == Shape.PLAIN ? Shape.PLAIN : Shape.WRAPPED;
        }
    }

    record Pointer(Node target) implements Indirection {
        @Override
        public void printLeft(Printer out) {
            open(target, out);
            out.append('*');
        }
    }

    /** A reference to a reference collapses, to an rvalue reference only if both are. */
    record Reference(Node target, boolean rvalue) implements Indirection {
        @Override
        public void printLeft(Printer out) {
            boolean allRvalue = rvalue;
            Node referred = out.resolve(target);
            while (referred instanceof Reference inner) {
                allRvalue &= inner.rvalue;
                referred = out.resolve(inner.target);
            }
            open(referred, out);
            out.append(allRvalue ? "&&" : "&");
        }
    }

    record MemberPointer(Node owner, Node target) implements Indirection {
        @Override
        public void printLeft(Printer out) {
            open(target, out);
            if (!out.endsWith('(')) out.append(' ');
            out.print(owner);
            out.append("::*");
        }
    }

    record ArrayOf(Node element, Node length) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.printLeft(element);
        }

        @Override
        public void printRight(Printer out) {
            out.append(' ');
            Node rest = this;
            while (rest instanceof ArrayOf array) {
                out.append('[');
                out.print(array.length);
                out.append(']');
                rest = out.resolve(array.element);
            }
            out.printRight(rest);
        }

        @Override
        public Shape shape(Printer out) {
            return Shape.ARRAY;
        }
    }

    record FunctionType(
            Node result,
            List<Node> parameters,
            int qualifiers,
            @Nullable Node exceptions) implements Node {
        @Override
        public void printLeft(Printer out) {
            printResultLeft(result, out);
        }

        @Override
        public void printRight(Printer out) {
            out.append('(');
            out.printList(parameters);
            out.append(')');
            Qualifiers.print(qualifiers, out);
            if (exceptions != null) out.print(exceptions);
            out.printRight(result);
        }

        @Override
        public Shape shape(Printer out) {
            return Shape.FUNCTION;
        }
    }

    static void printResultLeft(Node result, Printer out) {
        out.printLeft(result);
        if (out.shape(result) != Shape.WRAPPED) out.append(' ');
    }

    private static void open(Node target, Printer out) {
        out.printLeft(target);
        Shape shape = out.shape(target);
        if (shape == Shape.ARRAY) out.append(" (");
        else if (shape == Shape.FUNCTION) out.append('(');
    }
}
