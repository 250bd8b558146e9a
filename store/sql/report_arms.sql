-- From no cue removed to all of them.
SELECT * EXCLUDE (arm_code)
FROM arms ORDER BY arm <> 'unblinded', arm = 'blinded', arm;
