-- Replies that were logged while their judge had no price.
SELECT judge, coalesce(sum(input_tokens), 0)::BIGINT, coalesce(sum(output_tokens), 0)::BIGINT
FROM log_attempts WHERE charged_usd IS NULL AND http_status = 200 GROUP BY judge;
