SELECT * EXCLUDE (judge) FROM memory.queue WHERE judge = $judge AND position > $after ORDER BY position LIMIT $size;
