/** Keeps rollups and sessions up from the change of their basis. */
@NullMarked
package dev.tidemark.internal.delivery.view;

import org.jspecify.annotations.NullMarked;
