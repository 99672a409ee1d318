package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.util.List;

/**
 * A table of every version of each key, as the descriptor states it.
 *
 * @param track empty for the default
 */
public record HistorySpec(TableName into, List<RollupSpec.Group> track, Location at) {}
