# Laid over cloud_logging for a sink that writes a table for each UTC day of the entries' timestamp.
partition: {by: _TABLE_SUFFIX, day_of: event, time_zone: UTC}
late_data: {early: 0s}
