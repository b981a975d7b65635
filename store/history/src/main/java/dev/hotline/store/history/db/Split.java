package dev.hotline.store.history.db;

/** What a timeline is stacked by. */
public enum Split {
    NONE,
    SERVICE,
    VERSION;

    public String nameOf(String service, String version) {
        return switch (this) {
            case NONE -> "";
            case SERVICE -> service;
            case VERSION -> version;
        };
    }
}
