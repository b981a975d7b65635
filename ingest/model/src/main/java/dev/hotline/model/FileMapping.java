package dev.hotline.model;

/** The part of a file that was mapped. With the binary's table, it turns an offset in the file into an address. */
public record FileMapping(long fileOffset, long sizeBytes) {}
