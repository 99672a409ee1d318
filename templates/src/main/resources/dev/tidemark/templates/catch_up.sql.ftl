<#include "/builtin/_delivery.ftl">
<@comment/>
DECLARE tidemark_end TIMESTAMP DEFAULT ${lagging_now};
DECLARE tidemark_watermark TIMESTAMP DEFAULT (SELECT watermark FROM ${watermark});
DECLARE tidemark_keyless, tidemark_read, tidemark_written INT64;

ASSERT IFNULL(tidemark_watermark < tidemark_end, TRUE) AS 'There is nothing to catch up with.';
ASSERT tidemark_end > (${source_created})
  AS 'The source is younger than the lag. Try again later.';

CREATE OR REPLACE TEMP TABLE tidemark_batch AS
${snapshot};
SET tidemark_keyless = (
  ${indent(keyless_rows, 2)});
SET tidemark_read = (SELECT COUNT(*) FROM tidemark_batch);

<@commit kind="'catch_up'">

<@write/>
</@commit>

DROP TABLE tidemark_batch;
SELECT tidemark_keyless AS rows_without_key;
