"""The installed version, which the log and the lock record."""

from importlib.metadata import version

VERSION = version("blindpanel")
