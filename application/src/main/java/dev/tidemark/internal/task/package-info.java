/** Internal: what each command and goal does, so that both front ends stay thin. */
@NullMarked
package dev.tidemark.internal.task;

import org.jspecify.annotations.NullMarked;
