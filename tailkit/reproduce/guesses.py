"""How well a number that is known before training foretells an outcome, on sets that it was not tuned on."""

import numpy as np
from scipy import stats
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.tree import DecisionTreeClassifier


def tuned_guesses(evidence: np.ndarray, succeeded: np.ndarray, families: list[str]) -> np.ndarray:
    """Each family's outcomes as guessed by the one threshold, and side of it, that suits all the others."""
    stump = DecisionTreeClassifier(max_depth=1, random_state=0)
    return cross_val_predict(stump, evidence[:, None], succeeded, groups=families, cv=LeaveOneGroupOut())


def chance(guessed: np.ndarray, succeeded: np.ndarray) -> float:
    """Fisher's one-sided p-value: how often guesses made at random would agree so well."""
    hits = np.sum(guessed & succeeded)
    return float(stats.hypergeom.sf(hits - 1, len(guessed), succeeded.sum(), guessed.sum()))
