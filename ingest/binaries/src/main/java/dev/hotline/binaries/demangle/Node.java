package dev.hotline.binaries.demangle;

/**
 * A part of a C++ name. A type prints in two halves, because C++ puts a declarator inside it: {@code int (*} and
 * {@code )(char)}. Nodes print their children through the {@link Printer}, which resolves template parameters and keeps
 * the limits.
 */
interface Node {
    /** How a type must treat a declarator that is put inside it. */
    enum Shape {
        /** There is no right half. */
        PLAIN,
        FUNCTION,
        ARRAY,
        /** It points to a function or an array, and its parenthesis is already open. */
        WRAPPED
    }

    void printLeft(Printer out);

    default void printRight(Printer out) {}

    default Shape shape(Printer out) {
        return Shape.PLAIN;
    }
}
