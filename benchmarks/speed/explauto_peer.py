"""Prints Explauto's CPU microseconds for each rollout on a 7-joint arm. It needs Python 3.9."""

import sys
import time

import numpy as np
from explauto import InterestModel, SensorimotorModel
from explauto.utils.config import make_configuration


def tip(angles):
    headings = np.cumsum(angles)
    return np.array([np.cos(headings).mean(), np.sin(headings).mean()])


conf, rollouts, spent = (
    make_configuration([-1] * 7, [1] * 7, [-5] * 2, [5] * 2),
    int(sys.argv[1]),
    0.0,
)
model = SensorimotorModel.from_configuration(conf, "nearest_neighbor")
interest = InterestModel.from_configuration(conf, conf.s_dims, "tree")
for action in np.random.default_rng(0).uniform(-1, 1, (30, 7)):
    model.update(action, tip(action))
for _ in range(rollouts):
    start = time.process_time()
    goal = interest.sample()
    action = model.inverse_prediction(goal)
    spent += time.process_time() - start
    outcome = tip(action)
    start = time.process_time()
    model.update(action, outcome)
    interest.update(np.hstack([action, goal]), np.hstack([action, outcome]))
    spent += time.process_time() - start
print(1e6 * spent / rollouts)
