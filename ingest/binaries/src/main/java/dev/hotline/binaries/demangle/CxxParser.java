package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Conversion;
import dev.hotline.binaries.demangle.NameNodes.FunctionName;
import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Structor;
import dev.hotline.binaries.demangle.NameNodes.Text;

/** One reading of an Itanium C++ symbol: its outermost grammar, and what the parsers of its parts share. */
final class CxxParser {
    /** The compilers mangle the scope of a dependent name differently, and a symbol does not say whose it is. */
    enum Dialect {
        GCC,
        CLANG
    }

    final Input in;
    final Budget budget = new Budget();
    final Substitutions substitutions = new Substitutions();
    final NameParser names;
    final TypeParser types;
    final TemplateParser templates;
    final ExpressionParser expressions;

    private final Dialect dialect;
    private boolean dialectMattered;

    private CxxParser(String symbol, Dialect dialect) {
        this.dialect = dialect;
        in = new Input(symbol);
        names = new NameParser(this, in);
        types = new TypeParser(this, in);
        templates = new TemplateParser(this, in);
        expressions = new ExpressionParser(this, in);
    }

    static String demangle(String symbol) {
        CxxParser first = new CxxParser(symbol, Dialect.GCC);
        try {
            return first.print();
        } catch (UnreadableException e) {
            if (!first.dialectMattered) throw e;
            return new CxxParser(symbol, Dialect.CLANG).print();
        }
    }

    /** To be asked only where the dialects differ: a symbol that fails afterwards is read again in the other. */
    Dialect dialect() {
        dialectMattered = true;
        return dialect;
    }

    private String print() {
        Node name = encoding();
        if (!in.atEndOrSuffix()) throw new UnreadableException();
        Printer out = new Printer();
        out.print(name);
        return Suffixes.finish(in, out.text());
    }

    /** A function, a variable, or something that the compiler made for one. */
    Node encoding() {
        budget.enter();
        Node encoding;
        if (in.accept('T')) encoding = tableOrThunk();
        else if (in.accept('G')) encoding = guardOrClone();
        else encoding = functionOrVariable();
        budget.leave();
        return encoding;
    }

    private Node functionOrVariable() {
        Node name = names.name();
        int qualifiers = names.memberQualifiers();
        if (in.atEndOrSuffix() || in.peek() == 'E') {
            // Only functions have qualifiers, so the symbol was cut short.
            if (qualifiers != Qualifiers.NONE) throw new UnreadableException();
            return name;
        }
        Node result = hasResult(name) ? types.type() : null;
        return new FunctionName(name, result, types.parameters(), qualifiers);
    }

    private static boolean hasResult(Node name) {
        if (NameNodes.template(name) == null) return false;
        Node last = NameNodes.lastPart(name);
        return !(last instanceof Structor || last instanceof Conversion);
    }

    private Node tableOrThunk() {
        char kind = in.next();
        return switch (kind) {
            case 'V' -> Sequence.of("vtable for ", types.type());
            case 'T' -> Sequence.of("VTT for ", types.type());
            case 'I' -> Sequence.of("typeinfo for ", types.type());
            case 'S' -> Sequence.of("typeinfo name for ", types.type());
            case 'H' -> Sequence.of("TLS init function for ", names.name());
            case 'W' -> Sequence.of("TLS wrapper function for ", names.name());
            case 'A' -> Sequence.of("template parameter object for ", templates.argument());
            case 'h', 'v' -> {
                skipCallOffset(kind);
                yield Sequence.of(kind == 'h' ? "non-virtual thunk to " : "virtual thunk to ", encoding());
            }
            case 'c' -> {
                skipCallOffset(in.next());
                skipCallOffset(in.next());
                yield Sequence.of("covariant return thunk to ", encoding());
            }
            case 'C' -> {
                Node derived = types.type();
                skipOffset();
                yield Sequence.of(new Text("construction vtable for "), types.type(), new Text("-in-"), derived);
            }
            default -> throw new UnreadableException();
        };
    }

    private Node guardOrClone() {
        if (in.accept('V')) return Sequence.of("guard variable for ", names.name());
        if (in.accept('A')) return Sequence.of("hidden alias for ", encoding());
        if (in.accept('T', 't')) return Sequence.of("transaction clone for ", encoding());
        if (in.accept('T', 'n')) return Sequence.of("non-transaction clone for ", encoding());
        in.expect('R');
        Node variable = names.name();
        // Older compilers do not number the temporaries.
        if (!in.atEndOrSuffix()) Substitutions.sequenceNumber(in);
        return Sequence.of("reference temporary for ", variable);
    }

    private void skipCallOffset(char kind) {
        if (kind != 'h' && kind != 'v') throw new UnreadableException();
        skipOffset();
        if (kind == 'v') skipOffset();
    }

    private void skipOffset() {
        in.accept('n');
        if (in.digits().isEmpty()) throw new UnreadableException();
        in.expect('_');
    }
}
