package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Text;
import dev.hotline.binaries.demangle.TemplateNodes.Pack;
import dev.hotline.binaries.demangle.TemplateNodes.Parameter;
import dev.hotline.binaries.demangle.TemplateNodes.Template;
import java.util.ArrayList;
import java.util.List;

/** Reads the arguments and parameters of C++ templates. */
final class TemplateParser {
    private final CxxParser parser;
    private final Input in;

    TemplateParser(CxxParser parser, Input in) {
        this.parser = parser;
        this.in = in;
    }

    Node applyArguments(Node name) {
        in.expect('I');
        // One list follows a name, never two.
        if (name instanceof Template) throw new UnreadableException();
        return new Template(name, argumentsToEnd());
    }

    Node applyAnyArguments(Node name) {
        return in.peek() == 'I' ? applyArguments(name) : name;
    }

    List<Node> argumentsToEnd() {
        List<Node> arguments = new ArrayList<>(4);
        while (!in.accept('E')) arguments.add(argument());
        return arguments;
    }

    Node argument() {
        // Clang declares the parameter too where overloads could differ in nothing else.
        if (atDeclaration()) declaration();
        if (in.peek() == 'L') return parser.expressions.expression();
        if (in.accept('X')) {
            Node expression = parser.expressions.expression();
            in.expect('E');
            return expression;
        }
        // Old versions of GCC start a pack with I.
        if (!in.accept('J') && !in.accept('I')) return parser.types.type();
        parser.budget.enter();
        Node pack = new Pack(argumentsToEnd());
        parser.budget.leave();
        return pack;
    }

    Node parameter() {
        in.expect('T');
        return new Parameter(in.index());
    }

    boolean atDeclaration() {
        char kind = in.peek(1);
        return in.peek() == 'T' && (kind == 'y' || kind == 'n' || kind == 't' || kind == 'p');
    }

    /** Symbols hold no names for parameters, so this makes one up for the declaration that comes next. */
    String declaredName(int index) {
        String prefix = switch (in.peek(in.peek(1) == 'p' ? 3 : 1)) {
            case 'n' -> "$N";
            case 't' -> "$TT";
            default -> "$T";
        };
        return prefix.concat(Integer.toString(index));
    }

    Node declaration() {
        parser.budget.enter();
        in.expect('T');
        Node declaration = switch (in.next()) {
            case 'y' -> new Text("typename");
            case 'n' -> parser.types.type();
            case 'p' -> Sequence.of(declaration(), new Text("..."));
            case 't' -> {
                List<Node> inner = new ArrayList<>();
                while (!in.accept('E')) inner.add(declaration());
                yield Sequence.of("template<", new Pack(inner), "> class");
            }
            default -> throw new UnreadableException();
        };
        parser.budget.leave();
        return declaration;
    }
}
