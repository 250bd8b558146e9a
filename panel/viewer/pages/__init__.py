"""A module for each page. Its `page` turns a request's address into its template's values."""
