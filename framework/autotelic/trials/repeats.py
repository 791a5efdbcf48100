"""Finds the rollouts that repeat an earlier one, for every goal space at once."""

import numpy as np

from autotelic.arrays import Floats, Growing, Ints


class Repeats:
    """An index of the actions and contexts that were tried."""

    def __init__(self) -> None:
        self._tries: dict[int, tuple[int, int]] = {}
        self._found = Growing(3, dtype=np.int64)

    def among(self, actions: Floats, contexts: Floats) -> Ints:
        """Return each repeat's row, with those of the first and the latest earlier try: (n, 3).

        The arrays must be those of the last call, with any new rows after them.
        """
        for row in range(len(self._tries) + len(self._found), len(actions)):
            # Rounded, as an action that went to the robot and back may be off in its last digit.
            tried = np.concatenate([actions[row], contexts[row]], dtype=np.float32)
            first, latest = self._tries.get(key := hash(tried.tobytes()), (row, row))
            self._tries[key] = first, row
            if first != row:
                self._found.extend([(row, first, latest)])
        return self._found.rows
