package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Text;
import dev.hotline.binaries.demangle.TemplateNodes.Expansion;
import dev.hotline.binaries.demangle.TemplateNodes.Pack;
import dev.hotline.binaries.demangle.TemplateNodes.Parameter;
import dev.hotline.binaries.demangle.TypeNodes.ArrayOf;
import dev.hotline.binaries.demangle.TypeNodes.FunctionType;
import dev.hotline.binaries.demangle.TypeNodes.MemberPointer;
import dev.hotline.binaries.demangle.TypeNodes.Pointer;
import dev.hotline.binaries.demangle.TypeNodes.Qualified;
import dev.hotline.binaries.demangle.TypeNodes.Reference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads C++ types. */
final class TypeParser {
    private final CxxParser parser;
    private final Input in;

    TypeParser(CxxParser parser, Input in) {
        this.parser = parser;
        this.in = in;
    }

    Node type() {
        return type(false);
    }

    /** In {@code operator T<int>}, the arguments are the operator's and not those of T. */
    Node conversionTarget() {
        return type(true);
    }

    /** At least one type, up to whatever ends the function. A lone {@code void} gives none. */
    List<Node> parameters() {
        if (in.accept('v')) return List.of();
        List<Node> parameters = new ArrayList<>(4);
        do {
            parameters.add(type());
        } while (!atParametersEnd());
        return parameters;
    }

    /** What follows the {@code Dt} or {@code DT}. */
    Node decltype() {
        Node expression = parser.expressions.expression();
        in.expect('E');
        return Sequence.of("decltype (", expression, ")");
    }

    private boolean atParametersEnd() {
        char next = in.peek();
        return in.atEndOrSuffix() || next == 'E' || ((next == 'R' || next == 'O') && in.peek(1) == 'E');
    }

    private Node type(boolean converted) {
        Node builtin = BuiltinTypes.read(in);
        if (builtin != null) return builtin;
        parser.budget.enter();
        Node type;
        if (in.peek() == 'S' && in.peek(1) != 't') {
            type = withAnyArguments(parser.substitutions.read(in), converted);
        } else if (in.peek() == 'T' && !Input.isLower(in.peek(1))) {
            type = withAnyArguments(parser.substitutions.add(parser.templates.parameter()), converted);
        } else {
            type = parser.substitutions.add(compound(converted));
        }
        parser.budget.leave();
        return type;
    }

    private Node withAnyArguments(Node type, boolean converted) {
        if (in.peek() != 'I' || (converted && type instanceof Parameter)) return type;
        return parser.substitutions.add(parser.templates.applyArguments(type));
    }

    private Node compound(boolean converted) {
        int qualifiers = Qualifiers.read(in);
        // A function's qualifiers are part of it, so the two make one candidate.
        if (atFunction()) return function(qualifiers);
        if (qualifiers != Qualifiers.NONE) return new Qualified(type(converted), qualifiers);
        char first = in.peek();
        if (first == 'N' || first == 'Z' || first == 'S' || Input.isDigit(first)) return className();
        if (first == 'U' && Input.isLower(in.peek(1))) return className();
        return switch (in.next()) {
            case 'P' -> new Pointer(type(converted));
            case 'R' -> new Reference(type(converted), false);
            case 'O' -> new Reference(type(converted), true);
            case 'M' -> new MemberPointer(type(), type(converted));
            case 'C' -> Sequence.of(type(), new Text(" _Complex"));
            case 'G' -> Sequence.of(type(), new Text(" _Imaginary"));
            case 'A' -> {
                Node length = dimension();
                yield new ArrayOf(type(), length);
            }
            case 'U' -> {
                Node qualifier = parser.templates.applyAnyArguments(parser.names.identifier());
                yield Sequence.of(type(), new Text(" "), qualifier);
            }
            case 'u' -> vendorType();
            case 'T' -> elaborated();
            case 'D' -> afterD();
            default -> throw new UnreadableException();
        };
    }

    private Node className() {
        Node name = parser.names.name();
        if (parser.names.memberQualifiers() != Qualifiers.NONE) throw new UnreadableException();
        return name;
    }

    /** With arguments, it is a trait that the compiler implements, such as {@code __decay(T)}. */
    private Node vendorType() {
        Node name = parser.names.identifier();
        if (!in.accept('I')) return name;
        return Sequence.of(name, ExpressionNodes.parenthesized(new Pack(parser.templates.argumentsToEnd())));
    }

    private Node elaborated() {
        String keyword = switch (in.next()) {
            case 's' -> "struct ";
            case 'u' -> "union ";
            case 'e' -> "enum ";
            default -> throw new UnreadableException();
        };
        return Sequence.of(keyword, className());
    }

    private Node afterD() {
        return switch (in.next()) {
            case 'p' -> new Expansion(type());
            case 't', 'T' -> decltype();
            case 'v' -> {
                in.accept('_');
                Node lanes = dimension();
                yield Sequence.of(type(), Sequence.of(" __vector(", lanes, ")"));
            }
            default -> throw new UnreadableException();
        };
    }

    private Node dimension() {
        boolean literal = in.peek() == '_' || Input.isDigit(in.peek());
        Node dimension = literal ? new Text(in.digits()) : parser.expressions.expression();
        in.expect('_');
        return dimension;
    }

    private boolean atFunction() {
        if (in.peek() != 'D') return in.peek() == 'F';
        char kind = in.peek(1);
        return kind == 'o' || kind == 'O' || kind == 'w';
    }

    private Node function(int qualifiers) {
        Node exceptions = exceptionSpecification();
        in.expect('F');
        in.accept('Y'); // Marks extern "C", which is not printed.
        Node result = type();
        List<Node> parameters = parameters();
        int reference = Qualifiers.NONE;
        if (in.accept('R')) reference = Qualifiers.LVALUE;
        else if (in.accept('O')) reference = Qualifiers.RVALUE;
        in.expect('E');
        return new FunctionType(result, parameters, qualifiers | reference, exceptions);
    }

    private @Nullable Node exceptionSpecification() {
        if (in.accept('D', 'o')) return new Text(" noexcept");
        Node specification;
        if (in.accept('D', 'O')) specification = Sequence.of(" noexcept(", parser.expressions.expression(), ")");
        else if (in.accept('D', 'w')) specification = Sequence.of(" throw(", new Pack(parameters()), ")");
        else return null;
        in.expect('E');
        return specification;
    }
}
