# The raw changelog of the Firebase extension that streams Firestore to BigQuery.
columns:
  - {name: timestamp, type: TIMESTAMP}
  - {name: event_id, type: STRING}
  - {name: document_name, type: STRING}
  - {name: operation, type: STRING}
  - {name: data, type: STRING}
  - {name: old_data, type: STRING}
  - {name: document_id, type: STRING}
event_time: {original: none, sent: none, received: timestamp, as: event_time, names: none}
late_data: none
dedupe: none
change_log:
  key: document_name
  order_by: timestamp
  deleted_when: operation = 'DELETE'
  changed_at: timestamp
