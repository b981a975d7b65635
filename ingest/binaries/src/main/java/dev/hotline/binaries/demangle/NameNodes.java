package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.TemplateNodes.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The printed parts of C++ names. */
final class NameNodes {
    private NameNodes() {}

    record Text(String text) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.append(text);
        }
    }

    record Sequence(List<Node> parts) implements Node {
        static Node of(Node... parts) {
            return new Sequence(List.of(parts));
        }

        static Node of(String before, Node node) {
            return of(new Text(before), node);
        }

        static Node of(String before, Node node, String after) {
            return of(new Text(before), node, new Text(after));
        }

        @Override
        public void printLeft(Printer out) {
            for (int i = 0; i < parts.size(); i++) out.print(parts.get(i));
        }
    }

    record Scoped(Node scope, Node name) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.print(scope);
            out.append("::");
            out.print(name);
        }
    }

    record Tagged(Node name, String tag) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.print(name);
            out.append("[abi:");
            out.append(tag);
            out.append(']');
        }
    }

    /** A constructor or a destructor. Only an inherited constructor has a base. */
    record Structor(
            Node className, boolean destructor, @Nullable Node base) implements Node {
        @Override
        public void printLeft(Printer out) {
            if (destructor) out.append('~');
            out.print(className);
        }
    }

    record Conversion(Node type) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.append("operator ");
            out.print(type);
        }
    }

    /** What has only a number for a name, such as {@code {unnamed type#1}}. */
    record Numbered(String kind, int number) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.text().append('{').append(kind).append('#').append(number).append('}');
        }
    }

    record Lambda(List<Node> declarations, List<Node> declaredNames, List<Node> parameters, int number)
            implements Node {
        @Override
        public void printLeft(Printer out) {
            out.enterLambda(declaredNames);
            out.append("{lambda");
            if (!declarations.isEmpty()) {
                out.append('<');
                out.printList(declarations);
                out.append('>');
            }
            out.append('(');
            out.printList(parameters);
            out.text().append(")#").append(number).append('}');
        }
    }

    /** The result is there only for templates, as only their symbols hold it. */
    record FunctionName(Node name, @Nullable Node result, List<Node> parameters, int qualifiers) implements Node {
        FunctionName withoutResult() {
            return new FunctionName(name, null, parameters, qualifiers);
        }

        @Override
        public void printLeft(Printer out) {
            Template template = template(name);
            if (template != null && result != null) {
                out.enterTemplate(template.arguments());
                TypeNodes.printResultLeft(result, out);
                // The arguments in the name itself belong to the scope outside.
                out.leaveTemplate();
            }
            out.print(name);
            if (template == null && lastPart(name) instanceof Structor structor && structor.base() != null) {
                // The arguments of an inherited constructor follow its base, and look the same as the base's own.
                template = template(structor.base());
            }
            if (template != null) out.enterTemplate(template.arguments());
            out.append('(');
            out.printList(parameters);
            out.append(')');
            Qualifiers.print(qualifiers, out);
            if (result != null) out.printRight(result);
        }
    }

    /** Returns null unless the name's last part has template arguments. */
    static @Nullable Template template(Node name) {
        Node last = name;
        while (last instanceof Scoped scoped) last = scoped.name();
        return last instanceof Template template ? template : null;
    }

    /** The name without its scope, its template arguments and its tags. */
    static Node lastPart(Node name) {
        Node part = name;
        while (true) {
            if (part instanceof Scoped scoped) part = scoped.name();
            else if (part instanceof Template template) part = template.name();
            else if (part instanceof Tagged tagged) part = tagged.name();
            else return part;
        }
    }
}
