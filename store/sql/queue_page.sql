SELECT send_index, call_id, response, kind, arm, side, repeat, attempts, unusable
FROM memory.queue WHERE judge = $judge AND send_index > $after ORDER BY send_index LIMIT $size;
