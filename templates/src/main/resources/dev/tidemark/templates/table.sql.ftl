<#include "/builtin/_parts.ftl">
<@comment/>
CREATE TABLE IF NOT EXISTS ${name} (
  ${indent(columns?join(",\n"), 2)}
)<#if partition_by?has_content>
PARTITION BY ${partition_by}</#if><#if cluster_by?has_content>
CLUSTER BY ${cluster_by}</#if><#if options?has_content>
<@option_list/></#if>;
