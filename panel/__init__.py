"""The service that runs a study."""
