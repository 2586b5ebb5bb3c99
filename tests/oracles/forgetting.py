"""A naive rate of forgetting, kept as the logarithm that is stepped."""

import numpy as np
from scipy.special import softmax

from bmpa.learners.operations import forgetting as c  # for its constants


class NaiveForgetting:
    def __init__(self, fixed):
        self.fixed, self.gains = fixed, []
        self.u = np.log(c.SMALL_RATE)

    @property
    def rate(self):
        return max(np.exp(self.u) - c.SMALL_RATE, 0.0) if self.fixed is None else self.fixed

    def average_pace(self, usual):
        return max(usual, min(c.AVERAGE_PACE_PER_RATE * self.rate, 1))

    def steer(self, live_logits, average_logits, y, row):
        live, average = (
            softmax(f)[y] + c.PROBABILITY_OFFSET for f in (live_logits, average_logits)
        )
        gain = np.log(live / average)
        self.gains.append(gain)
        if row > c.WAITING_ROWS:
            ages = np.arange(len(self.gains))[::-1]
            weights = c.MEAN_SQUARE_PACE * (1 - c.MEAN_SQUARE_PACE) ** ages
            usual = np.sqrt(weights @ np.square(self.gains) + c.LEAST_MEAN_SQUARE)
            discount = c.EARLY_DISCOUNT / (1 + (row / c.EARLY_ROWS) ** 2)
            self.u += c.STEP * gain * (1 - discount if gain > 0 else 1 + discount) / usual
            self.u = np.clip(self.u, *np.log([c.SMALL_RATE, c.SMALL_RATE + c.HIGHEST_RATE]))
