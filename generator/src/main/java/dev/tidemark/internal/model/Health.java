package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The thresholds of the health script; null switches a check off. */
public record Health(
    @Nullable Duration quietFor,
    @Nullable BigDecimal maxBeyondBuffer,
    @Nullable BigDecimal maxUnreadable,
    @Nullable Duration watermarkMargin,
    @Nullable Duration maxLag,
    @Nullable Duration schedule,
    Location at) {}
