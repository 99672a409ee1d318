version: 1
name: ga4
project: acme-prod
location: US
datasets:
  analytics: {description: Views on the export of Google Analytics.}
