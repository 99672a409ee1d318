<#-- Text of several lines, indented to its place. -->
<#function indent text spaces>
  <#return text?replace("\n", "\n" + ""?left_pad(spaces))>
</#function>

<#-- The comment under the header line, and the empty line after it. -->
<#macro comment>
<#if notes?has_content>
--
<#list notes as note>
-- ${note}
</#list>
</#if>

</#macro>

<#macro option_list>OPTIONS (
  ${options?join(",\n  ")}
)</#macro>

<#macro view>
<@comment/>
CREATE OR REPLACE VIEW ${name}
<@option_list/> AS
${query};
</#macro>

<#macro range_function>
<@comment/>
CREATE OR REPLACE TABLE FUNCTION ${name}(tidemark_start TIMESTAMP, tidemark_end TIMESTAMP)
<@option_list/> AS
${query};
</#macro>

<#macro lookback_script>
<@comment/>
DECLARE tidemark_end TIMESTAMP DEFAULT CURRENT_TIMESTAMP();
DECLARE tidemark_start TIMESTAMP DEFAULT TIMESTAMP_SUB(tidemark_end, ${lookback});

${query};
</#macro>

<#macro options_clause>
OPTIONS (
  ${options?join(",\n  ")}
)
</#macro>

<#macro move_watermark>
-- Of two racing calls, only one finds the watermark that it read.
UPDATE ${watermark} SET watermark = tidemark_end
WHERE watermark IS NOT DISTINCT FROM tidemark_watermark;
IF @@row_count != 1 THEN
  RAISE USING MESSAGE =
    ${indent(raced_message, 4)};
END IF;
<#if earlier_rows?has_content>
IF tidemark_watermark IS NULL THEN
  IF EXISTS (
    ${indent(earlier_rows, 4)}
  ) THEN
    RAISE USING MESSAGE =
      ${indent(occupied_message, 6)};
  END IF;
END IF;
</#if>
</#macro>

<#macro transaction>
BEGIN TRANSACTION;
BEGIN
<@indented by=2>
<#nested>
</@indented>
  COMMIT TRANSACTION;
EXCEPTION WHEN ERROR THEN
  BEGIN
    ROLLBACK TRANSACTION;
  EXCEPTION WHEN ERROR THEN
    -- The transaction has ended already, and the first error is the one to raise.
  END;
  RAISE;
END;
</#macro>

<#-- For overrides that were copied from version 0.1, which has neither rollups nor a run log. -->
<#macro deliver>
<@transaction>
<@move_watermark/>
<#if delete?has_content>
${delete};
</#if>
${insert};
</@transaction>
</#macro>
