package dev.hotline.web;

/** A request has a wrong parameter. */
final class BadQueryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final String parameter;

    BadQueryException(String parameter, String cause) {
        super(parameter + ": " + cause);
        this.parameter = parameter;
    }
}
