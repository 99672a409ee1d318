/**
 * BigQuery's spelling on top of jOOQ, whose open-source edition has no dialect for it. Only this
 * package can write a function by name, and whatever it offers on times takes a zone.
 */
@NullMarked
package dev.tidemark.internal.sql;

import org.jspecify.annotations.NullMarked;
