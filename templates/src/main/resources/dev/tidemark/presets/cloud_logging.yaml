# A log sink with partitioned tables.
managed: false
columns:
  - {name: logName, type: STRING}
  - {name: timestamp, type: TIMESTAMP}
  - {name: receiveTimestamp, type: TIMESTAMP}
  - {name: severity, type: STRING}
  - {name: insertId, type: STRING}
partition: {by: timestamp, granularity: day}
event_time: {original: timestamp, sent: none, received: receiveTimestamp}
late_data: {}
# The log's name holds its project, within which an insertId and a time identify an entry.
dedupe: {key: [logName, timestamp, insertId]}
