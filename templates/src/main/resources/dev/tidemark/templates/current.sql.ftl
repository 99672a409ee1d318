<#include "/builtin/_parts.ftl">
<@view/>
