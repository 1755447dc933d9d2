"""Cross-validates one peer on a table with the target last, on one thread, and prints the means of
its AUC or R², its log loss, its size and the CPU seconds of a fit.

usage: scores.py (figs | lightgbm | ebm | fasterrisk) TABLE FOLDS [POSITIVE]

FOLDS has each row's fold, one a line. Without a POSITIVE class, the target holds amounts.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from sklearn import metrics

# A function from rows to probabilities or amounts, and the model's splits or coefficients.
Fitted = tuple[Callable[[Any], Any], int]


def predictor(model: Any, has_classes: bool) -> Callable[[Any], Any]:
    if has_classes:
        return lambda rows: model.predict_proba(rows)[:, 1]
    return lambda rows: model.predict(rows)


def figs(rows: Any, target: Any, has_classes: bool) -> Fitted:
    from imodels import FIGSClassifier, FIGSRegressor

    model = FIGSClassifier(max_rules=12) if has_classes else FIGSRegressor(max_rules=20)
    model.fit(rows, target)
    return predictor(model, has_classes), model.complexity_


def lightgbm(rows: Any, target: Any, has_classes: bool) -> Fitted:
    from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping

    # A fifth of the rows say when to stop. With its fixed 100 trees it overfits a rare class.
    is_held = np.arange(len(target)) % 5 == 0
    kind = LGBMClassifier if has_classes else LGBMRegressor
    model = kind(n_estimators=600, learning_rate=0.05, num_leaves=15, n_jobs=1, verbose=-1)
    model.fit(
        rows[~is_held],
        target[~is_held],
        eval_set=[(rows[is_held], target[is_held])],
        callbacks=[early_stopping(20, verbose=False)],
    )
    return predictor(model, has_classes), int(model.feature_importances_.sum())


def ebm(rows: Any, target: Any, has_classes: bool) -> Fitted:
    from interpret.glassbox import (
        ExplainableBoostingClassifier,
        ExplainableBoostingRegressor,
    )

    kind = ExplainableBoostingClassifier if has_classes else ExplainableBoostingRegressor
    model = kind(n_jobs=1).fit(rows, target)
    return predictor(model, has_classes), sum(scores.size for scores in model.term_scores_)


def fasterrisk(rows: Any, target: Any, _has_classes: bool) -> Fitted:
    from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

    # It takes only tests, so each column is cut at its deciles.
    deciles = np.quantile(rows, np.arange(1, 10) / 10, axis=0).T
    cuts = [(at, cut) for at, own in enumerate(deciles) for cut in np.unique(own)]
    cuts = [(at, cut) for at, cut in cuts if cut < rows[:, at].max()]

    def tests(rows: Any) -> Any:
        return np.column_stack([rows[:, at] <= cut for at, cut in cuts]).astype(float)

    search = RiskScoreOptimizer(X=tests(rows), y=2.0 * target - 1.0, k=min(12, len(cuts)))
    search.optimize()
    multiplier, intercept, points = (best[0] for best in search.get_models())
    model = RiskScoreClassifier(multiplier, intercept, points)
    return lambda rows: model.predict_prob(tests(rows)), int(np.count_nonzero(points))


def as_numbers(table: Any, is_training: Any) -> Any:
    """A column for each category, and the median, with a mark, for a missing number."""
    numbers = table.select_dtypes("number")
    marks = numbers.loc[:, numbers.isna().any()].isna()
    filled = numbers.fillna(numbers[is_training].median()).fillna(0)
    texts = table.drop(columns=numbers.columns)
    dummies = [pd.get_dummies(texts)] if len(texts.columns) else []
    return pd.concat([filled, marks, *dummies], axis=1).to_numpy(float)


def main(peer: str, path: str, fold_file: str, positive: str | None = None) -> None:
    warnings.simplefilter("ignore")
    fit = {"figs": figs, "lightgbm": lightgbm, "ebm": ebm, "fasterrisk": fasterrisk}[peer]
    table = pd.read_csv(path, na_values=["?"])
    last, table, has_classes = table.iloc[:, -1], table.iloc[:, :-1], positive is not None
    target = (last.astype(str) == positive).to_numpy(int) if has_classes else last.to_numpy(float)
    folds = np.loadtxt(fold_file)
    # Loading the peer is not part of a fit.
    __import__({"figs": "imodels", "ebm": "interpret.glassbox"}.get(peer, peer))
    results = []
    for fold in np.unique(folds):
        is_training = folds != fold
        rows = as_numbers(table, is_training)
        start = time.process_time()
        predict, size = fit(rows[is_training], target[is_training], has_classes)
        seconds = time.process_time() - start
        actual, predicted = target[~is_training], predict(rows[~is_training])
        if has_classes:
            loss = metrics.log_loss(actual, np.clip(predicted, 1e-6, 1 - 1e-6))
            results.append([metrics.roc_auc_score(actual, predicted), loss, size, seconds])
        else:
            results.append([metrics.r2_score(actual, predicted), np.nan, size, seconds])
    print(*np.mean(results, axis=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
