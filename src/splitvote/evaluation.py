"""Comparing verdicts with labels."""

import numpy as np

from splitvote.results import Confusion


def confusion(
    is_attack: np.ndarray, verdicts: np.ndarray, weights: np.ndarray | None = None
) -> Confusion:
    """Count the four outcomes. `weights` says how often each row occurs."""
    codes = 2 * np.asarray(is_attack, np.intp) + np.asarray(verdicts, np.intp)
    tn, fp, fn, tp = np.bincount(codes, weights, minlength=4).round().astype(int).tolist()
    return Confusion(tp=tp, fp=fp, tn=tn, fn=fn)


def bootstrap_mcc(
    is_attack: np.ndarray, verdicts: np.ndarray, seed: int, samples: int = 2000
) -> np.ndarray:
    """Each model's MCC on resamples of the rows: a row a sample, a column a model.

    All models see the same resamples, so their differences are paired. Rows differ only in their
    pattern of label and verdicts, so the patterns' counts are resampled instead of the rows.
    """
    bits = np.column_stack([is_attack, verdicts]).astype(np.intp)
    powers = np.arange(bits.shape[1])
    counts = np.bincount(bits @ (1 << powers))
    patterns = (np.arange(len(counts))[:, None] >> powers) & 1
    drawn = np.random.default_rng(seed).multinomial(len(bits), counts / len(bits), samples)
    shares = drawn / len(bits)
    # MCC is the correlation of two 0/1 variables.
    means = shares @ patterns
    truth, models = means[:, :1], means[:, 1:]
    covariance = shares @ (patterns[:, :1] * patterns[:, 1:]) - truth * models
    spread = np.sqrt(np.maximum(truth * (1 - truth) * models * (1 - models), 0))
    return np.divide(covariance, spread, out=np.zeros_like(spread), where=spread > 1e-7)
