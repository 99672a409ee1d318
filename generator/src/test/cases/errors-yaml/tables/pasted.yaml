table: raw.g
preset: pubsub
