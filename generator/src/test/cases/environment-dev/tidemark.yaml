name: shop
project: acme-prod
location: US
datasets:
  raw: {description: Raw., labels: {tier: raw}, time_travel: 2d}
  mart:
environments:
  dev: {project: acme-dev, location: EU, dataset_suffix: _dev, datasets: {mart: scratch, copied: copied_sample}}
defaults:
  columns: [{name: id, type: STRING}, {name: received_at, type: TIMESTAMP}]
  event_time: {original: none, sent: none, names: none}
