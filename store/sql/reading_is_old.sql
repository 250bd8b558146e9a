-- The number of attempts that an older parser has read, or 0 if this one has been over them since.
SELECT CASE WHEN attempts IN (
    SELECT attempts FROM log_rereadings SEMI JOIN log_current USING (plan) WHERE parser_version >= $version
) THEN 0 ELSE attempts END
FROM (SELECT count(*) AS attempts FROM log_attempts WHERE parser_version < $version AND outcome IN ('scored', {unusable}));
