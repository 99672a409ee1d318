def log = new File(basedir, 'build.log').text
def folder = new File(basedir, 'src/main/bigquery')

assert new File(folder, 'sql/raw/events.sql').text.contains('`acme-prod.raw.events`')
assert new File(folder, 'sql-dev/raw_dev/events.sql').text.contains('`acme-prod.raw_dev.events`')
assert log.contains('tidemark.check.skip')
assert log.count('sql is up to date') == 2 : "another goal's skip flag must leave check alone"
assert log.count('Skipping tidemark:test.') == 1
assert !log.contains('add this to <build>') : 'the plugin is in this POM already'
if (!log.contains('Tests are skipped: the SQL engine')) {
  assert log.contains('1 passed, 0 failed')
  assert new File(basedir, 'target/surefire-reports/TEST-tidemark.xml').text.contains('failures="0"')
}
