DELETE FROM memory.queue WHERE list_contains($judges, judge);
