"""The arbiter: a gradient-boosted third opinion, from more columns than the pair sees."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils.validation import check_is_fitted

from splitvote.estimators.base import require_two_classes
from splitvote.estimators.blocks import blocks
from splitvote.estimators.distinct import collapse, distinct_rows
from splitvote.estimators.record_encoder import MISSING, RecordEncoder
from splitvote.estimators.threshold import choose_threshold
from splitvote.schema import FEATURES

#: Attacks are rare, and the false-alarm budget binds, below this share of the training rows.
RARE = 0.25
#: Where attacks are common, a false alarm counts as two misses.
USUAL_THRESHOLD = 2 / 3
#: With fewer distinct rows of a class, large trees would learn them by heart.
MANY_EXAMPLES = 500
#: A row's weight halves with each such share of the history that is newer, down to a floor.
HALF_LIFE, LASTING_WEIGHT = 0.15, 0.05
#: The rarer class is weighted up by the ratio of the classes to this power.
BALANCE = 0.25
#: The share of rows that are learned a second time with context columns blanked out.
BLANKED = 0.1
#: Each class is cut into runs of consecutive rows, which are dealt out to the folds in turn.
FOLDS, RUNS = 4, 32
#: Once this many attacks have been held out, more folds would hardly move the threshold.
ENOUGH_ATTACKS = 2000


class Arbiter(ClassifierMixin, BaseEstimator):
    """Boosted trees on the nine features and whichever context columns the records have.

    Parameters
    ----------
    false_alarm_budget : the largest share of normal rows that may be called attacks, as measured
        on held-out training rows. It binds only where attacks are rare. Elsewhere normal rows are
        too few for false alarms to swamp anyone, and the threshold is 2/3.
    random_state : the seed of every draw of rows and columns.
    max_class_rows : a class with more rows is thinned to this many, which are weighted up to match.

    Attributes
    ----------
    threshold_ : the least score that is an attack.
    """

    def __init__(
        self,
        false_alarm_budget: float = 0.005,
        random_state: int | None = 0,
        max_class_rows: int = 500_000,
    ) -> None:
        self.false_alarm_budget = false_alarm_budget
        self.random_state = random_state
        self.max_class_rows = max_class_rows

    def fit(self, records: pd.DataFrame, is_attack: ArrayLike) -> Self:
        """Learn from records in time order, oldest first."""
        return self.fit_lazily(records.take, _checked_labels(is_attack, len(records)))

    def fit_lazily(self, take: Callable[[np.ndarray], pd.DataFrame], labels: np.ndarray) -> Self:
        """Learn from a history too long for memory, of which only the 0/1 labels are at hand.

        `take` is asked once, for the records at some ascending positions.
        """
        if not 0 <= self.false_alarm_budget <= 1:
            raise ValueError(
                f"false_alarm_budget is a share from 0 to 1, got {self.false_alarm_budget}."
            )
        sizes = np.bincount(labels)
        random = np.random.default_rng(self.random_state)
        kept = _thin(labels, self.max_class_rows, random)
        age, labels = 1 - kept / len(labels), labels[kept]
        stands_for = (sizes / np.bincount(labels))[labels]

        sample = RecordEncoder.usable_columns(take(kept))
        self.encoder_ = RecordEncoder().fit(sample, labels)
        codes = self.encoder_.transform(sample)
        weights = (
            stands_for * (0.5 ** (age / HALF_LIFE) + LASTING_WEIGHT) / sizes[labels] ** BALANCE
        )
        weights /= weights.mean()
        self.trees_ = _boost(codes, labels, weights, random)

        self.threshold_ = USUAL_THRESHOLD
        # With one row of a class, holding it out would leave nothing to learn the class from.
        if sizes[1] < RARE * sizes.sum() and np.bincount(labels).min() > 1:
            held, scores = _held_out_scores(codes, labels, weights, random)
            self.threshold_ = choose_threshold(
                scores, labels[held], stands_for[held], self.false_alarm_budget
            )
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, records: pd.DataFrame) -> np.ndarray:
        """Return each record's normal score and attack score, which add up to 1."""
        check_is_fitted(self)
        score = _score(self.trees_, self.encoder_.transform(records))
        return np.column_stack([1 - score, score])

    def predict(self, records: pd.DataFrame) -> np.ndarray:
        """Return 1 for each record whose attack score reaches `threshold_`, else 0."""
        return (self.predict_proba(records)[:, 1] >= self.threshold_).astype(np.int64)


def _checked_labels(is_attack: ArrayLike, n_records: int) -> np.ndarray:
    labels = np.asarray(is_attack)
    if labels.shape != (n_records,):
        raise ValueError(f"Expected a label for each of {n_records} records, got {labels.shape}.")
    classes = pd.unique(labels)
    if pd.isna(classes).any() or not np.isin(classes, (0, 1)).all():
        raise ValueError("Expected labels of 1 for an attack and 0 for a normal record.")
    require_two_classes(classes)
    return labels.astype(np.int8)


def _thin(labels: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Return the positions, in order, of at most `most` rows of each class."""
    classes = [np.flatnonzero(labels == label) for label in (0, 1)]
    kept = [random.choice(rows, min(most, len(rows)), replace=False) for rows in classes]
    return np.sort(np.concatenate(kept))


def _boost(
    codes: np.ndarray, labels: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> HistGradientBoostingClassifier:
    # Trees that had never met a gap would not know what to do when a column goes missing.
    again = np.flatnonzero(random.random(len(codes)) < BLANKED)
    blanked = codes[again]
    context = blanked[:, len(FEATURES) :]
    # Half of these rows lose all their context, and the others lose a part of it.
    context[random.random(context.shape) < random.choice([0.3, 1], (len(again), 1))] = MISSING
    rows, labels, weights = collapse(
        np.concatenate([codes, blanked]),
        np.concatenate([labels, labels[again]]),
        np.concatenate([weights, weights[again]]),
    )
    trees = HistGradientBoostingClassifier(
        max_leaf_nodes=31 if np.bincount(labels).min() >= MANY_EXAMPLES else 15,
        min_samples_leaf=5,
        max_features=0.5,
        l2_regularization=2.0,
        early_stopping=False,
        random_state=int(random.integers(2**31)),
    )
    # scikit-learn cannot bin a column of nothing but gaps. A constant is never split on either.
    rows[:, (rows == MISSING).all(axis=0)] = MISSING + 1
    return trees.fit(_with_gaps(rows), labels, sample_weight=weights)


def _score(trees: HistGradientBoostingClassifier, codes: np.ndarray) -> np.ndarray:
    rows, inverse = distinct_rows(codes)
    scores = np.empty(len(rows))
    # Similar rows take the same branches, which the processor then predicts.
    order = np.lexsort(rows.astype(np.uint8).T)
    for block in blocks(len(rows), rows.shape[1], at_least=8192):
        scores[order[block]] = trees.predict_proba(_with_gaps(rows[order[block]]))[:, 1]
    return scores[inverse]


def _with_gaps(codes: np.ndarray) -> np.ndarray:
    return np.where(codes == MISSING, np.nan, codes)


def _held_out_scores(
    codes: np.ndarray, labels: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return which rows were held out, and their scores from trees that never saw them."""
    # Neighbours in time are near copies, so holding out single rows would flatter the trees.
    fold = np.empty(len(labels), np.intp)
    for label in (0, 1):
        size = int(np.count_nonzero(labels == label))
        fold[labels == label] = np.arange(size) * min(RUNS, size) // size % FOLDS
    scores = np.full(len(labels), np.nan)
    for number in np.unique(fold):
        out = fold == number
        trees = _boost(codes[~out], labels[~out], weights[~out], random)
        scores[out] = _score(trees, codes[out])
        if np.count_nonzero(labels[fold <= number]) >= ENOUGH_ATTACKS:
            break
    held = ~np.isnan(scores)
    return held, scores[held]
