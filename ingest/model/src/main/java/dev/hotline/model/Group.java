package dev.hotline.model;

import java.util.Locale;

/** A service, a module or a package, as a view sums them. */
public record Group(String name, Type type) {
    public enum Type {
        SERVICE,
        MODULE,
        NPM_PACKAGE,
        PYTHON_PACKAGE,
        JAVA_PACKAGE,
        GO_MODULE,
        RUST_CRATE,
        SHARED_LIBRARY,
        EXECUTABLE,
        RUNTIME,
        KERNEL,
        /** Source that is in no package. It is named by its service. */
        OWN_CODE,
        UNKNOWN;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** The site that stands for all of this group's, and has nothing else. */
    public Site key() {
        return Site.NOWHERE.in(this);
    }
}
