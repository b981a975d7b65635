package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Conversion;
import dev.hotline.binaries.demangle.NameNodes.FunctionName;
import dev.hotline.binaries.demangle.NameNodes.Lambda;
import dev.hotline.binaries.demangle.NameNodes.Numbered;
import dev.hotline.binaries.demangle.NameNodes.Scoped;
import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Structor;
import dev.hotline.binaries.demangle.NameNodes.Tagged;
import dev.hotline.binaries.demangle.NameNodes.Text;
import dev.hotline.binaries.demangle.TemplateNodes.Pack;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the names of C++ functions, variables and classes. */
final class NameParser {
    private static final Node ANONYMOUS_NAMESPACE = new Text("(anonymous namespace)");

    private final CxxParser parser;
    private final Input in;
    private int memberQualifiers;

    NameParser(CxxParser parser, Input in) {
        this.parser = parser;
        this.in = in;
    }

    Node name() {
        parser.budget.enter();
        Node name;
        if (in.accept('N')) name = nested();
        else if (in.accept('Z')) name = local();
        else name = unscoped();
        parser.budget.leave();
        return name;
    }

    /** Those of the name just read. They are mangled within it, but print after the function's parameters. */
    int memberQualifiers() {
        return memberQualifiers;
    }

    private Node unscoped() {
        Node name;
        if (in.peek() == 'S' && in.peek(1) != 't') {
            name = parser.templates.applyArguments(parser.substitutions.read(in));
        } else {
            name = in.accept('S', 't') ? new Scoped(Substitutions.STD, unqualified(null)) : unqualified(null);
            if (in.peek() == 'I') name = parser.templates.applyArguments(parser.substitutions.add(name));
        }
        memberQualifiers = Qualifiers.NONE;
        return name;
    }

    private Node nested() {
        int qualifiers = Qualifiers.read(in);
        if (in.accept('R')) qualifiers |= Qualifiers.LVALUE;
        else if (in.accept('O')) qualifiers |= Qualifiers.RVALUE;

        boolean substituted = in.peek() == 'S';
        Node name = outermostScope();
        if (substituted && in.peek() == 'E') throw new UnreadableException();
        while (!in.accept('E')) {
            // Every prefix is a candidate. The whole name is one only as a type.
            if (!substituted) parser.substitutions.add(name);
            substituted = false;
            if (in.peek() == 'I') {
                name = parser.templates.applyArguments(name);
            } else {
                in.accept('M'); // Says that the prefix is a variable, in whose initializer a lambda stands.
                name = new Scoped(name, unqualified(name));
            }
        }
        memberQualifiers = qualifiers;
        return name;
    }

    private Node outermostScope() {
        if (in.accept('S', 't')) return Substitutions.STD;
        if (in.peek() == 'S') return parser.substitutions.read(in);
        if (in.peek() == 'T') return parser.templates.parameter();
        if (in.accept('D', 't') || in.accept('D', 'T')) return parser.types.decltype();
        return unqualified(null);
    }

    private Node local() {
        Node scope = parser.encoding();
        in.expect('E');
        // It would read as the result of what is inside the function.
        if (scope instanceof FunctionName function) scope = function.withoutResult();
        Node entity;
        if (in.peek() == 's' && !Input.isLower(in.peek(1))) {
            in.skip(1);
            entity = new Text("string literal");
            memberQualifiers = Qualifiers.NONE;
        } else {
            if (in.peek() == 'd' && (in.peek(1) == '_' || Input.isDigit(in.peek(1)))) {
                in.skip(1);
                scope = new Scoped(scope, new Numbered("default arg", in.index() + 1));
            }
            entity = name();
        }
        skipDiscriminator();
        return new Scoped(scope, entity);
    }

    /** It tells apart locals of the same name, and is not printed. */
    private void skipDiscriminator() {
        if (in.peek() == '_' && Input.isDigit(in.peek(1))) {
            in.skip(2);
        } else if (in.accept('_', '_')) {
            in.decimal();
            in.expect('_');
        }
    }

    private Node unqualified(@Nullable Node scope) {
        char first = in.peek();
        Node name;
        if (Input.isDigit(first)) {
            name = identifier();
        } else if (Input.isLower(first)) {
            name = operator();
        } else if (in.accept('L')) {
            name = identifier();
            skipDiscriminator();
        } else if (in.accept('U', 't')) {
            name = new Numbered("unnamed type", in.index() + 1);
        } else if (in.accept('U', 'l')) {
            name = lambda();
        } else if (in.accept('D', 'C')) {
            name = structuredBinding();
        } else {
            name = structor(scope);
        }
        return tagged(name);
    }

    Node tagged(Node untagged) {
        Node name = untagged;
        for (int count = 0; in.accept('B'); count++) {
            if (count > Budget.MAX_DEPTH) throw new UnreadableException();
            name = new Tagged(name, in.identifier());
        }
        return name;
    }

    Node identifier() {
        String identifier = in.identifier();
        return identifier.startsWith("_GLOBAL__N") ? ANONYMOUS_NAMESPACE : new Text(identifier);
    }

    Node operator() {
        if (in.accept('c', 'v')) return new Conversion(parser.types.conversionTarget());
        if (in.accept('l', 'i')) return Sequence.of("operator\"\" ", identifier());
        Operator operator = Operator.of(in.take(2));
        return Sequence.of(operator.isWord() ? "operator " : "operator", new Text(operator.symbol()));
    }

    private Node structor(@Nullable Node scope) {
        boolean destructor = in.accept('D');
        if (!destructor) in.expect('C');
        boolean inherited = !destructor && in.accept('I');
        char variant = in.next();
        if (scope == null || variant < (destructor ? '0' : '1') || variant > '5') throw new UnreadableException();
        return new Structor(NameNodes.lastPart(scope), destructor, inherited ? parser.types.type() : null);
    }

    private Node lambda() {
        List<Node> declarations = new ArrayList<>();
        List<Node> declaredNames = new ArrayList<>();
        while (parser.templates.atDeclaration()) {
            Node name = new Text(parser.templates.declaredName(declaredNames.size()));
            declaredNames.add(name);
            declarations.add(Sequence.of(parser.templates.declaration(), new Text(" "), name));
        }
        List<Node> parameters = parser.types.parameters();
        in.expect('E');
        return new Lambda(declarations, declaredNames, parameters, in.index() + 1);
    }

    private Node structuredBinding() {
        List<Node> variables = new ArrayList<>();
        do {
            variables.add(identifier());
        } while (!in.accept('E'));
        return Sequence.of("[", new Pack(variables), "]");
    }
}
