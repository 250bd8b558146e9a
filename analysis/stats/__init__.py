"""The statistics. Each is a pure function of polars frames."""
