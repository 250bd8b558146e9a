"""The judges' wire protocols: how a request is built, and what a reply means."""
