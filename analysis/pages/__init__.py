"""What the report and the audit share: one page frame, one style sheet, one style of figure."""
