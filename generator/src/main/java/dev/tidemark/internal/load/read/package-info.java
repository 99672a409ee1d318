/** Internal: reads each file by itself into the model. */
@NullMarked
package dev.tidemark.internal.load.read;

import org.jspecify.annotations.NullMarked;
