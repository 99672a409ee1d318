table: raw.e
preset: pubsub
name_as: {table}
views_in: *views
