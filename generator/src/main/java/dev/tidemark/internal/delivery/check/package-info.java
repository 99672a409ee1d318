/** The rules that a consumer must keep for its tables to equal their definitions. */
@NullMarked
package dev.tidemark.internal.delivery.check;

import org.jspecify.annotations.NullMarked;
