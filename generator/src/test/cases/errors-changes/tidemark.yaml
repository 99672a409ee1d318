project: acme-prod
defaults:
  columns:
    - {name: id, type: STRING}
    - {name: lsn, type: INT64}
    - {name: body, type: STRING}
