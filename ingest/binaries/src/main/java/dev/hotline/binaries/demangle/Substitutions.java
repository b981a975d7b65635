package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Scoped;
import dev.hotline.binaries.demangle.NameNodes.Text;
import dev.hotline.binaries.demangle.TemplateNodes.Template;
import java.util.ArrayList;
import java.util.List;

/** The parts of a C++ symbol that later parts may refer to, and the abbreviations that every symbol may use. */
final class Substitutions {
    static final Node STD = new Text("std");

    private static final Node CHAR = new Text("char");
    private static final Node ALLOCATOR = std("allocator");
    private static final Node BASIC_STRING = std("basic_string");
    private static final Node TRAITS = new Template(std("char_traits"), List.of(CHAR));
    private static final Node STRING =
            new Template(BASIC_STRING, List.of(CHAR, TRAITS, new Template(ALLOCATOR, List.of(CHAR))));

    private final List<Node> candidates = new ArrayList<>();

    /** Returns the node. */
    Node add(Node node) {
        candidates.add(node);
        return node;
    }

    /** Reads any substitution but {@code St}, which is never a name by itself. */
    Node read(Input in) {
        in.expect('S');
        if (!Input.isLower(in.peek())) {
            int index = sequenceNumber(in);
            if (index >= candidates.size()) throw new UnreadableException();
            return candidates.get(index);
        }
        return switch (in.next()) {
            case 'a' -> ALLOCATOR;
            case 'b' -> BASIC_STRING;
            case 's' -> STRING;
            case 'i' -> stream("basic_istream");
            case 'o' -> stream("basic_ostream");
            case 'd' -> stream("basic_iostream");
            default -> throw new UnreadableException();
        };
    }

    /** In base 36: {@code _} is 0, {@code 0_} is 1, and so on. */
    static int sequenceNumber(Input in) {
        if (in.accept('_')) return 0;
        int value = 0;
        for (char c = in.next(); c != '_'; c = in.next()) {
            if (value > Budget.MAX_SYMBOL_CHARS) throw new UnreadableException();
            if (Input.isDigit(c)) value = value * 36 + (c - '0');
            else if (Input.isUpper(c)) value = value * 36 + (c - 'A' + 10);
            else throw new UnreadableException();
        }
        return value + 1;
    }

    private static Node stream(String name) {
        return new Template(std(name), List.of(CHAR, TRAITS));
    }

    private static Node std(String name) {
        return new Scoped(STD, new Text(name));
    }
}
