/**
 * Internal: the interfaces of the two heavy modules, which the front ends load only when a command
 * needs one.
 */
@NullMarked
package dev.tidemark.internal.engine;

import org.jspecify.annotations.NullMarked;
