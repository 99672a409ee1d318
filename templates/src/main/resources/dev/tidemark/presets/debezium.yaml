# Debezium's events, as an envelope or flattened. The rest follows from the columns that the sink writes.
late_data: none
dedupe: none
