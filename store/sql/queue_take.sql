DELETE FROM memory.queue WHERE call_id IN (SELECT unnest($calls::VARCHAR[])) RETURNING * EXCLUDE (judge);
