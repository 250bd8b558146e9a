-- What a lane needs to know of its judge's earlier runs. The columns are those of rows.History.
-- A run that ended on a collapse has dealt with its answers, so `recent` starts after it.
WITH named AS (
    SELECT coalesce(n.judge, a.judge) AS judge, call_id, attempt, kind, criterion, model, question_id, started, outcome,
        cost_usd, charged_usd, output_tokens
    FROM log_attempts a LEFT JOIN log_judge_names n ON n.run_id = a.run_id AND n.recorded = a.judge
), collapsed AS (
    SELECT judge, max(happened) AS ended FROM log_events WHERE reason LIKE 'collapsed%' GROUP BY judge
), held AS (
    SELECT judge, sum(charged_usd) AS held_usd FROM named
    WHERE cost_usd IS NULL AND outcome IN ('server_error', 'connection_error', 'bad_reply') GROUP BY judge
), answers AS (
    SELECT judge, count(output_tokens) AS usages, coalesce(max(output_tokens), 0) AS most_output,
        count(cost_usd) AS priced, coalesce(sum(cost_usd), 0) AS cost_usd,
        any_value(ended) IS NOT NULL AND count(*) FILTER (outcome = 'scored' AND kind <> 'probe' AND started > ended) = 0 AS collapsed,
        arg_max(
            {
                'call_id': call_id, 'criterion': coalesce(criterion, 'overall'), 'response': hash(model, question_id),
                'sent': started, 'first': attempt = 1, 'scored': outcome = 'scored'
            },
            started, $recent
        ) FILTER (kind <> 'probe' AND outcome <> 'too_long' AND started > coalesce(ended, 0)) AS recent
    FROM named LEFT JOIN collapsed USING (judge)
    WHERE outcome IN ('scored', {unusable}, {hopeless}) GROUP BY judge
), criteria AS (
    SELECT judge, criterion, count(scored_at) AS scored, count(reason) AS missing
    FROM log_progress WHERE kind <> 'probe' AND attempts > 0 GROUP BY ALL
), by_judge AS (
    SELECT judge, list(criterion) FILTER (scored > 0) AS scored,
        map(list(criterion), list(missing)) AS missing
    FROM criteria GROUP BY judge
)
SELECT judge, true, usages, most_output, priced, cost_usd, coalesce(held_usd, 0), collapsed,
    list_reverse(coalesce(recent, [])), coalesce(scored, []), coalesce(missing, map())
FROM answers LEFT JOIN by_judge USING (judge) LEFT JOIN held USING (judge);
