"""Simulated judges behind real HTTP, for the demo, the tests and the load tests.

This is the other side of the wire, so it shares no code with the client in `providers`.
"""

from .behaviour import TRANSIENT, Behaviour, Counts, Exchange, Fault, Raw
from .judging import expected_score
from .process import serve_in_process
from .server import Simulator

__all__ = [
    "TRANSIENT",
    "Behaviour",
    "Counts",
    "Exchange",
    "Fault",
    "Raw",
    "Simulator",
    "expected_score",
    "serve_in_process",
]
