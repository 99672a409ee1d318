package dev.tidemark.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * How a project's scheduled queries run.
 *
 * @param topic the Pub/Sub topic that hears of each run
 */
public record Scheduling(String serviceAccount, @Nullable String topic) {}
