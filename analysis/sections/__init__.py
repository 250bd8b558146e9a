"""The parts of a report that only some studies have: one file each, and a line in `registry`."""
