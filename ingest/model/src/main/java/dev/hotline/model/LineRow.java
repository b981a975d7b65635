package dev.hotline.model;

/** One record of {@code hotline.lines}. */
public record LineRow(Series series, Site site, Counts counts) {}
