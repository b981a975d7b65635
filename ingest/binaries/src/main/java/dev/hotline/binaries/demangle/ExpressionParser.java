package dev.hotline.binaries.demangle;

import static dev.hotline.binaries.demangle.ExpressionNodes.parenthesized;

import dev.hotline.binaries.demangle.ExpressionNodes.Braced;
import dev.hotline.binaries.demangle.NameNodes.FunctionName;
import dev.hotline.binaries.demangle.NameNodes.Numbered;
import dev.hotline.binaries.demangle.NameNodes.Scoped;
import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Text;
import dev.hotline.binaries.demangle.TemplateNodes.Expansion;
import dev.hotline.binaries.demangle.TemplateNodes.Pack;
import dev.hotline.binaries.demangle.TemplateNodes.PackSize;
import dev.hotline.binaries.demangle.TemplateNodes.Unexpanded;
import java.util.ArrayList;
import java.util.List;

/** Reads the C++ expressions in template arguments, array lengths and {@code decltype}. */
final class ExpressionParser {
    private final CxxParser parser;
    private final Input in;

    ExpressionParser(CxxParser parser, Input in) {
        this.parser = parser;
        this.in = in;
    }

    Node expression() {
        parser.budget.enter();
        char first = in.peek();
        Node expression;
        if (first == 'L') expression = LiteralParser.literal(parser);
        else if (first == 'T') expression = parser.templates.applyAnyArguments(parser.templates.parameter());
        else if (Input.isDigit(first)) expression = DependentNameParser.name(parser);
        else if (in.accept('u')) expression = vendorCall();
        else expression = coded(in.take(2));
        parser.budget.leave();
        return expression;
    }

    private Node coded(String code) {
        return switch (code) {
            case "sr", "on", "dn" -> {
                in.skip(-2);
                yield DependentNameParser.name(parser);
            }
            case "gs" -> Sequence.of("::", expression());
            case "fp" -> functionParameter();
            case "fL" -> Input.isDigit(in.peek()) ? outerFunctionParameter() : fold(code);
            case "fl", "fr", "fR" -> fold(code);
            case "sp" -> new Expansion(expression());
            case "sZ" -> new PackSize(expression());
            case "sP" -> new PackSize(new Pack(parser.templates.argumentsToEnd()));
            case "st" -> Sequence.of("sizeof (", parser.types.type(), ")");
            case "at" -> Sequence.of("alignof (", parser.types.type(), ")");
            case "ti" -> Sequence.of("typeid (", parser.types.type(), ")");
            case "te" -> Sequence.of("typeid (", expression(), ")");
            case "nx" -> Sequence.of("noexcept (", expression(), ")");
            case "sz" -> Sequence.of("sizeof ", operand());
            case "az" -> Sequence.of("alignof ", operand());
            case "tw" -> Sequence.of("throw ", operand());
            case "tr" -> new Text("throw");
            case "sc" -> namedCast("static_cast<");
            case "dc" -> namedCast("dynamic_cast<");
            case "cc" -> namedCast("const_cast<");
            case "rc" -> namedCast("reinterpret_cast<");
            case "cv" -> Sequence.of(parenthesized(parser.types.type()), in.accept('_') ? arguments('E') : operand());
            case "il" -> new Braced(null, listUntil('E'));
            case "tl" -> new Braced(parser.types.type(), listUntil('E'));
            case "di" -> designated(Sequence.of(".", parser.names.identifier()));
            case "dx" -> designated(Sequence.of("[", expression(), "]"));
            case "dX" -> designated(Sequence.of(Sequence.of("[", expression(), " ... "), expression(), new Text("]")));
            case "cl" -> call();
            case "ad" -> address();
            case "nw", "na" -> allocation();
            case "ix" -> Sequence.of(operand(), Sequence.of("[", expression(), "]"));
            case "qu" -> Sequence.of(operand(), new Text("?"), operand(), new Text(" : "), operand());
            case "pp", "mm" -> increment(Operator.of(code));
            case "dt", "pt" -> memberAccess(Operator.of(code));
            default -> operation(Operator.of(code));
        };
    }

    private Node operand() {
        return ExpressionNodes.operand(expression());
    }

    private List<Node> listUntil(char end) {
        List<Node> expressions = new ArrayList<>();
        while (!in.accept(end)) expressions.add(expression());
        return expressions;
    }

    private Node arguments(char end) {
        return parenthesized(new Pack(listUntil(end)));
    }

    private Node operation(Operator operator) {
        Node symbol = new Text(operator.symbol());
        if (operator.prefix()) return Sequence.of(symbol, new Text(operator.isWord() ? " " : ""), operand());
        Node operation = Sequence.of(operand(), symbol, operand());
        // A bare `>` would seem to end a list of template arguments.
        return operator.symbol().equals(">") ? parenthesized(operation) : operation;
    }

    private Node increment(Operator operator) {
        Node symbol = new Text(operator.symbol());
        return in.accept('_') ? Sequence.of(symbol, operand()) : Sequence.of(operand(), symbol);
    }

    private Node memberAccess(Operator operator) {
        Node object = operand();
        boolean resolved = in.peek() == 'L' || (in.peek() == 'g' && in.peek(1) == 's');
        Node member = resolved ? expression() : DependentNameParser.name(parser);
        return Sequence.of(object, new Text(operator.symbol()), ExpressionNodes.operand(member));
    }

    private Node call() {
        Node callee = expression();
        // The arguments take the place of the parameters.
        if (callee instanceof FunctionName function) callee = function.name();
        return Sequence.of(ExpressionNodes.operand(callee), arguments('E'));
    }

    private Node vendorCall() {
        return Sequence.of(parser.names.identifier(), parenthesized(new Pack(parser.templates.argumentsToEnd())));
    }

    private Node address() {
        Node target = expression();
        if (target instanceof FunctionName function
                && function.name() instanceof Scoped
                && function.qualifiers() == Qualifiers.NONE) {
            target = function.name();
        }
        return Sequence.of("&", ExpressionNodes.operand(target));
    }

    private Node namedCast(String opening) {
        return Sequence.of(Sequence.of(opening, parser.types.type(), ">"), parenthesized(expression()));
    }

    private Node allocation() {
        Node keyword = in.accept('_') ? new Text("new ") : Sequence.of("new ", arguments('_'), " ");
        Node type = parser.types.type();
        if (in.accept('E')) return Sequence.of(keyword, type);
        if (in.accept('p', 'i')) return Sequence.of(keyword, type, arguments('E'));
        if (in.peek() != 'i' || in.peek(1) != 'l') throw new UnreadableException();
        return Sequence.of(keyword, type, expression());
    }

    private Node designated(Node designator) {
        char second = in.peek(1);
        boolean chained = in.peek() == 'd' && (second == 'i' || second == 'x' || second == 'X');
        return chained ? Sequence.of(designator, expression()) : Sequence.of(designator, new Text("="), operand());
    }

    private Node fold(String code) {
        Node symbol = new Text(Operator.of(in.take(2)).symbol());
        Node dots = new Text("...");
        Node fold = switch (code) {
            case "fl" -> Sequence.of(dots, symbol, operand());
            case "fr" -> Sequence.of(operand(), symbol, dots);
            default -> Sequence.of(operand(), symbol, dots, symbol, operand());
        };
        return new Unexpanded(parenthesized(fold));
    }

    private Node outerFunctionParameter() {
        in.decimal();
        in.expect('p');
        return functionParameter();
    }

    private Node functionParameter() {
        if (in.accept('T')) return new Text("this");
        Qualifiers.read(in);
        return new Numbered("parm", in.index() + 1);
    }
}
