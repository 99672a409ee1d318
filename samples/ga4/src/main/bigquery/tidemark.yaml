version: 1
name: ga4
project: acme-prod
location: US
datasets:
  analytics: {description: Views and tables from the export of Google Analytics.}
schedules: {service_account: tidemark@acme-prod.iam.gserviceaccount.com}
