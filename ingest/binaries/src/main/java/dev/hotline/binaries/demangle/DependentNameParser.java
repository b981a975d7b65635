package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.CxxParser.Dialect;
import dev.hotline.binaries.demangle.NameNodes.Scoped;
import dev.hotline.binaries.demangle.NameNodes.Sequence;
import org.jspecify.annotations.Nullable;

/** Reads the names in C++ expressions that the compiler could not yet look up, such as {@code T::value}. */
final class DependentNameParser {
    private DependentNameParser() {}

    static Node name(CxxParser parser) {
        return member(parser, parser.in.accept('s', 'r') ? scope(parser) : null);
    }

    /**
     * GCC writes a scope as a type, each prefix of which is a substitution candidate. Clang writes a list of names that
     * are not.
     */
    private static Node scope(CxxParser parser) {
        Input in = parser.in;
        boolean list = in.peek() == 'N' || Input.isDigit(in.peek());
        if (!list || parser.dialect() == Dialect.GCC) return parser.types.type();
        Node scope = in.accept('N') ? parser.types.type() : member(parser, null);
        while (!in.accept('E')) scope = member(parser, scope);
        return scope;
    }

    private static Node member(CxxParser parser, @Nullable Node scope) {
        Input in = parser.in;
        Node name;
        if (in.accept('o', 'n')) {
            name = parser.names.operator();
        } else if (in.accept('d', 'n')) {
            name = Sequence.of("~", Input.isDigit(in.peek()) ? parser.names.identifier() : parser.types.type());
        } else {
            // Old versions of GCC write an operator without the `on`.
            name = Input.isLower(in.peek()) ? parser.names.operator() : parser.names.identifier();
        }
        name = parser.names.tagged(name);
        return parser.templates.applyAnyArguments(scope == null ? name : new Scoped(scope, name));
    }
}
