"""An edition is a numbered set of the rules that turn files into prompts.

A call's id holds its prompt, so a rule that changed a released edition's prompts would make every
started study pay again. Editions share their code: a newer rule says from which edition it holds,
as in `if edition >= 2`, and tests/releases keeps a digest of each released edition's prompts.
"""

FIRST = 1
NEWEST = 2
