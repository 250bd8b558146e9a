SELECT batch, judge_digest, judge, intended, remote_id, count(*) AS lines
FROM log_open_batches JOIN (SELECT batch FROM log_batch_lines) USING (batch) GROUP BY ALL ORDER BY intended;
