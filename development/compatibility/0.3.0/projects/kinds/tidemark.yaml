name: kinds
project: acme-prod
location: EU
datasets: [raw, mart]
