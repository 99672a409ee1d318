/**
 * BigQuery's SQL as a tree, and the one printer that makes text of it. Only this package can write
 * a function by name, and whatever it offers on times takes a zone.
 */
@NullMarked
package dev.tidemark.internal.sql;

import org.jspecify.annotations.NullMarked;
