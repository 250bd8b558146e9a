"""Whether an answer's wording names its author, as a simple classifier finds.

It is a ridge regression on hashed words and pairs of words, tested on questions that it was not
trained on. A judge may see more than it does, so its accuracy is a floor.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import linalg, sparse

from .estimates import LEVEL, Estimate, t_quantile
from .intervals import level, tie_share

Ints = NDArray[np.int64]
Matrix = NDArray[np.float32]

LEAST_QUESTIONS = 10
_FOLDS, _RIDGE, _COLUMNS = 5, 0.5, 2**16
# Where a script has no spaces, each character is a token, and runs of three are counted too.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = rf"[\w--[{_UNSPACED}]]+|\s{{2,}}|[^ ]"
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Each fold's answers train the other folds' classifiers, so the folds' errors go together, and the
# scatter between questions is too small by about this factor where there is nothing to find.
_SHARED_TRAINING = 1.3


def accuracy(texts: pl.Series, author: Ints, question: Ints) -> Estimate:
    """The mean over authors of the share of their answers that it names rightly.

    Authors and questions are numbered from 0, with none left out.
    """
    hit = _guesses(similarities(texts), author, question % _FOLDS) == author
    return balanced(hit, author, question)


def balanced(hit: NDArray[np.bool_], author: Ints, question: Ints) -> Estimate:
    written = np.bincount(author)
    recall = np.bincount(author, hit) / written
    pulls = np.bincount(question, (hit - recall[author]) / written[author] / len(written))
    value, questions = float(recall.mean()), len(pulls)
    se = float(np.sqrt((pulls**2).sum() * questions / (questions - 1)))
    ties = tie_share(np.bincount(question, hit) / np.bincount(question))
    critical = _SHARED_TRAINING * t_quantile(1 - LEVEL / 2, questions)
    low, high = level(value, se, critical, questions, ties, (0, 1))
    return Estimate(value, min(float(low), value), max(float(high), value), None, questions, None)


def similarities(texts: pl.Series) -> Matrix:
    """The cosine of every two texts' TF-IDF vectors.

    With far fewer texts than columns, the regression is quickest on these, and then takes no longer
    for fifty authors than for two.
    """
    tokens = (
        pl.DataFrame({"token": texts.str.extract_all(_TOKEN)})
        .with_row_index()
        .explode("token")
        .drop_nulls()
        .select(
            "index",
            code=pl.col("token").hash(),
            unspaced=pl.col("token").str.contains(f"[{_UNSPACED}]"),
        )
    )
    text, code, unspaced = (column.to_numpy() for column in tokens)
    twos = code[:-1] * _MIXER + code[1:]
    threes = twos[:-1] * _MIXER + code[2:]
    two, three = text[:-1] == text[1:], (text[:-2] == text[2:]) & unspaced[1:-1]
    rows = np.concatenate([text, text[:-1][two], text[:-2][three]])
    columns = (np.concatenate([code, twos[two], threes[three]]) >> np.uint64(32)) % _COLUMNS
    cells, counts = np.unique(
        rows.astype(np.int64) * _COLUMNS + columns.astype(np.int64), return_counts=True
    )
    rows, columns = np.divmod(cells, _COLUMNS)
    holders = np.bincount(columns)[columns]
    weights = (1 + np.log(counts)) * (1 + np.log((1 + len(texts)) / (1 + holders)))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    # A sparse product is slow on the few columns that many texts hold, so those go densely.
    common = holders > len(texts) / 25
    place = np.unique(columns[common], return_inverse=True)[1]
    dense = np.zeros((len(texts), place.max(initial=0) + 1), np.float32)
    dense[rows[common], place] = weights[common]
    shape = len(texts), _COLUMNS
    rare = sparse.csr_array((weights[~common], (rows[~common], columns[~common])), shape=shape)
    return ((rare @ rare.T).toarray() + dense @ dense.T).astype(np.float32)


def _guesses(similar: Matrix, author: Ints, fold: Ints) -> Ints:
    """Each answer's likeliest author, by the answers of the other folds."""
    guesses = np.zeros_like(author)
    for held in (fold == number for number in range(_FOLDS)):
        targets = np.eye(author.max() + 1, dtype=np.float32)[author[~held]]
        # Each author weighs the same, however many answers it has.
        targets /= np.maximum(targets.sum(0), 1)
        known = similar[~held].compress(~held, axis=1)
        known[np.diag_indices_from(known)] += _RIDGE
        centred: Matrix = targets - targets.mean(0)
        # The transpose is the same matrix in LAPACK's order, so it is factored with no copy.
        factor = linalg.cho_factor(known.T, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve(factor, centred, check_finite=False)
        guesses[held] = (similar[np.ix_(held, ~held)] @ weights).argmax(1)
    return guesses
