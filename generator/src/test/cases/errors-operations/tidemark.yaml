project: acme-prod
datasets: {raw: {time_travel: 2d}}
environments:
  dev: {schedules: {notify: runs}}
  prod: {schedules: {service_account: someone@example.com}}
