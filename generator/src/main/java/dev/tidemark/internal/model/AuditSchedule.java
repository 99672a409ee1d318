package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;

/** How often BigQuery audits a consumer, and how many days back. */
public record AuditSchedule(Duration every, long days, Location at) {}
