/** The calls into ZetaSQL, and the trees, types and values that they exchange. */
@NullMarked
package dev.tidemark.internal.sandbox.zeta;

import org.jspecify.annotations.NullMarked;
