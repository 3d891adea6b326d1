"""Points out durations that are likely to be mistakes. Whether they are is for the user to say."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..wording import counted

_MIN_ROWS = 100
# The rarest rows, and the share of the variance past which they steer a least-squares fit.
_RAREST, _STEERING = 0.001, 0.5


def suspect_durations(target: Floats) -> Iterator[str]:
    if negative := int((target < 0).sum()):
        yield f"learned from {counted(negative, 'negative duration')}, down to {target.min():.4g}"
    longest = np.sort(target)[-max(int(_RAREST * len(target)), 1) :]
    share = ((longest - target.mean()) ** 2).sum() / (len(target) * target.var() or 1)
    if len(target) >= _MIN_ROWS and share > _STEERING:
        yield (
            f"{share:.0%} of the variance comes from {counted(len(longest), 'duration')} of "
            f"{longest[0]:.4g} or more, against a median of {np.median(target):.4g}; "
            "filter out mistakes, since they steer the model and its scores"
        )
