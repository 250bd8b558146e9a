-- From no cue removed to all of them.
SELECT arm, identity, provider, self_reference, length
FROM arms ORDER BY arm <> 'unblinded', arm = 'blinded', arm;
