<#-- The variables of a consumer's scripts that are script text. This runs before any override. -->
<#function stopped cause advice=[]>
  <#local sentences = [literal(facts.address + " stopped: " + cause)]>
  <#list advice as sentence>
    <#local sentences += [literal(" " + sentence)]>
  </#list>
  <#return sentences?join("\n|| ")>
</#function>
<#assign recovery = []>
<#if facts.catch_up?has_content && facts.backfill>
  <#assign recovery = ["To catch up by key, run ${facts.catch_up}."]>
<#elseif facts.catch_up?has_content>
  <#assign recovery = ["To deliver every key of the source, those from before its start too, run ${facts.catch_up}."]>
</#if>
<#assign
  recovery += [
    facts.backfill?then("To rebuild, empty ${facts.target} and run:", "To give up the missed rows and start again from now, run:"),
    "UPDATE ${watermark} SET watermark = NULL, created_at = CURRENT_TIMESTAMP() WHERE TRUE"]
  expired_cause = "its watermark is older than the ${facts.time_travel} of time travel."
  recreated_cause = "its source was recreated after the watermark."
  expired_message = stopped(expired_cause, recovery)
  recreated_message = stopped(recreated_cause, recovery)
  raced_message = stopped("another call moved the watermark first. No row was written twice.")
  occupied_message = stopped("this is its first call, but its target already has rows.", [
    "If it was renamed, copy the old watermark into ${facts.watermark}.",
    "Otherwise empty ${facts.target} first."])
  source_created = "SELECT creation_time FROM ${facts.source_tables} WHERE table_name = ${literal(facts.source_name)}"
  lagging_now = "TIMESTAMP_TRUNC(TIMESTAMP_SUB(CURRENT_TIMESTAMP(), ${lag}), MILLISECOND, 'UTC')">
