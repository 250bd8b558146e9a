-- The reply that counts, for each of a few calls.
SELECT call_id, arg_min(reply, started_at) AS reply
FROM calls WHERE call_id IN (SELECT unnest($calls)) AND outcome = 'scored' GROUP BY call_id;
