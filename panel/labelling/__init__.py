"""What people are given to label: a seeded random sample of questions, as items or as a sheet."""
