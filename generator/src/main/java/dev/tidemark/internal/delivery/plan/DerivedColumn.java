package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.ObjectName;

/** A column of a working table, and a column or field whose values it reveals. */
public record DerivedColumn(ObjectName table, String column, ObjectName origin, String path) {}
