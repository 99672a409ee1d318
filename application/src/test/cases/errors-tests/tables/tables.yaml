{table: raw.a, preset: pubsub, late_data: none}
