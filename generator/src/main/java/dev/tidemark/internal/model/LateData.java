package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How far from its event time a row may arrive. Without a buffer, every partition is read. */
public record LateData(
    @Nullable Duration buffer,
    Duration early,
    @Nullable Duration recent,
    boolean lateness,
    Location at) {}
