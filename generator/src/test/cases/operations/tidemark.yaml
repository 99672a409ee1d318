name: shop
project: acme-prod
schedules: {service_account: robot@acme-prod.iam.gserviceaccount.com, notify: projects/acme-prod/topics/runs}
environments:
  dev: {dataset_suffix: _dev, schedules: none}
