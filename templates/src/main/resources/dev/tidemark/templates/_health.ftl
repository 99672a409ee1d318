<#-- The checks of the health script. This runs before any override. -->
<#function subquery query>
  <#return "(\n  " + query?split("\n")?join("\n  ") + "\n)">
</#function>
<#function check condition message>
  <#return [{"measure": "", "condition": condition, "message": literal(message)}]>
</#function>
<#function share_check share what>
  <#return [{
    "measure": subquery(share.query),
    "condition": "tidemark_measure > " + share.limit,
    "message": "FORMAT('%.3f%%', 100 * tidemark_measure) || " + literal(" of the rows of the last day ${what}; ${share.percent} is allowed.")}]>
</#function>
<#assign heading = literal(facts.table + " is unhealthy.") checks = []>
<#if facts.quiet??>
  <#assign checks += check("NOT EXISTS " + subquery(facts.quiet.rows), "No row has arrived for ${facts.quiet.length}.")>
</#if>
<#if facts.late??>
  <#assign checks += share_check(facts.late, "arrived beyond the buffer of " + facts.buffer)>
</#if>
<#if facts.unreadable??>
  <#assign checks += share_check(facts.unreadable, "have a time that is unreadable, or before 1971")>
</#if>
<#if facts.timeless??>
  <#assign checks += check(subquery(facts.timeless.query) + " = 1", "No row of the last day has ${facts.timeless.times}, so all count as on time. Check that path.")>
</#if>
<#list facts.consumers as consumer>
  <#assign checks += check(
    "NOT EXISTS (SELECT 1 FROM ${consumer.watermark}\n  WHERE watermark IS NOT NULL OR created_at >= TIMESTAMP_SUB(tidemark_now, ${facts.first_call.interval}))",
    "The consumer ${consumer.name} has not run since it was deployed, over ${facts.first_call.words} ago. Schedule it.")>
  <#if facts.lag??>
    <#assign checks += check(
      "(SELECT IFNULL(watermark, created_at) FROM ${consumer.watermark})\n  < TIMESTAMP_SUB(tidemark_now, ${facts.lag.interval})",
      "The consumer ${consumer.name} is more than ${facts.lag.words} behind.")>
  </#if>
  <#if facts.margin??>
    <#assign checks += check(
      "(SELECT ${consumer.backfill?then('watermark', 'IFNULL(watermark, created_at)')} FROM ${consumer.watermark})\n  < TIMESTAMP_SUB(tidemark_now, ${facts.oldest})",
      "The consumer ${consumer.name} has less than ${facts.margin} of time travel left. Run it now.")>
  </#if>
</#list>
