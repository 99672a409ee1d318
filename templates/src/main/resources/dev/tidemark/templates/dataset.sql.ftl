<#include "/builtin/_parts.ftl">
<@comment/>
CREATE SCHEMA IF NOT EXISTS ${name}<#if options?has_content>
<@option_list/></#if>;
