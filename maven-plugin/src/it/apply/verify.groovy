def server = context.server
try {
  def log = new File(basedir, 'build.log').text
  assert log.contains('[ERROR] Plan for') : 'a quiet build still says why it fails'
  assert log.contains('Applying to BigQuery project acme-prod (no environment).')
  assert log.contains('Applied 6 changes.')
  assert log.contains('Left raw.t alone: it is already described')
  assert log.contains('Maven is offline, and tidemark:apply needs BigQuery')
  assert server.state.routines.containsKey('acme-prod.raw.t_between')
  assert server.statements().any { it.contains('CALL `acme-prod.raw.t_copy`();') }
  assert new File(basedir, 'target/status.json').text.contains('"name": "raw.t:copy"')
  assert new File(basedir, 'target/tidemark/sources.yml').text.contains('t_corrected')
  assert new File(basedir, 'target/audit.json').text.contains('"verdict": "partly_judged"')
  assert new File(basedir, 'target/audit.json').text.contains('the consumer has delivered none yet')
  assert new File(basedir, 'target/tidemark/graph.mmd').text.contains('raw.t:copy')
  assert log.contains('Nothing was sent. To go ahead, add -Dtidemark.yes.')
  assert new File(basedir, 'target/plan.md').text.contains('**No changes')
  assert new File(basedir, 'target/tidemark/lateness.html').exists()
} finally {
  server.close()
}
true
