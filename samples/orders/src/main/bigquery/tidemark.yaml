version: 1
name: orders
project: acme-prod
location: EU
datasets: [raw, mart]
