package dev.tidemark.internal.model;

/** A column that is worked out from the stored ones, and that the table itself does not have. */
public record ComputedColumn(Column column, UserSql sql) {}
