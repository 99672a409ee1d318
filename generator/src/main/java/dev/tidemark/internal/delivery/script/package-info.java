/** Puts the operators together into a consumer's procedures and scripts. */
@NullMarked
package dev.tidemark.internal.delivery.script;

import org.jspecify.annotations.NullMarked;
