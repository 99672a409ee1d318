/** Internal: a plan as a value, and the findings that it is made from. */
@NullMarked
package dev.tidemark.internal.warehouse.plan;

import org.jspecify.annotations.NullMarked;
