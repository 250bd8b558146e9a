"""Simulated games against a baseline: four judges, both orders, and about a fifth of them ties."""

from functools import cache

import numpy as np
from scipy import optimize, special

JUDGES = 4
TIE = 0.25
# Of a hidden lead with variance 1: the part of the question, of each judge, and of each call.
QUESTION, JUDGE, CALL = 0.6, 0.25, 0.15


def hidden(rng, questions):
    """By question, judge and one order, before a call's own noise."""
    shared = rng.normal(0, np.sqrt(QUESTION), (questions, 1, 1))
    return shared + rng.normal(0, np.sqrt(JUDGE), (questions, JUDGES, 1))


def play(rng, leads):
    """1, a half or 0, by question, judge and order."""
    noisy = leads + rng.normal(0, np.sqrt(CALL), (*leads.shape[:-1], 2))
    return (noisy > TIE) / 2 + (noisy > -TIE) / 2


def win_rate(lead):
    return (special.ndtr(lead - TIE) + special.ndtr(lead + TIE)) / 2


@cache
def lead_for(rate):
    return optimize.brentq(lambda lead: win_rate(lead) - rate, -8, 8)
