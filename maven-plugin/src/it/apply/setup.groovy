def server = new dev.tidemark.internal.testserver.TestServer()
server.pollsUntilDone(0)
server.followClock()
context.server = server

def folder = new File(basedir, 'src/main/bigquery')
new File(folder, 'tables').mkdirs()
new File(folder, 'tidemark.yaml').text = 'project: acme-prod\nlocation: EU\ndatasets: [raw, mart]\n'
new File(folder, 'tables/t.yaml').text = 'table: raw.t\npreset: pubsub\nappends: {consumers: {name: copy, into: mart.t, lag: 0s}}\n'

def pom = new File(basedir, 'pom.xml')
pom.text = pom.text.replace('TEST_SERVER', server.endpoint())
true
