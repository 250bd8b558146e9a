"""What further calls would cost, going by what a log's calls have cost."""

import polars as pl


def price_of(calls: pl.DataFrame, cost: pl.DataFrame) -> float | None:
    """The dollars for one attempt at each of `calls`. None if one of their judges has no price."""
    each = cost.select("judge", each=pl.col("cost_usd") / pl.col("priced_attempts"))
    prices = calls.select("judge").join(each, "judge", how="left")["each"]
    return None if prices.null_count() else round(float(prices.sum()), 6)
