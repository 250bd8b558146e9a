"""Presents results: as JSON, as sentences, as charts and as a page."""
