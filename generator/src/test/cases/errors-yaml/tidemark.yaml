project: Acme Prod
name: My Project
datasets: {raw: {time_travel: 1d}}
enviroments: {}
