/**
 * How far the consumers have got, what their schedules are doing, and whether a day is complete.
 */
@NullMarked
package dev.tidemark.internal.status;

import org.jspecify.annotations.NullMarked;
