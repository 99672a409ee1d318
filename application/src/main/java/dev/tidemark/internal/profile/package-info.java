/** Internal: turns the rows of the lateness query into a recommendation and its reports. */
@NullMarked
package dev.tidemark.internal.profile;

import org.jspecify.annotations.NullMarked;
