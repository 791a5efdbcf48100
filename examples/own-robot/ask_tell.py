"""The same robot, driven from your own loop: python ask_tell.py"""

import numpy as np
from robot import Pointer

import autotelic

robot = Pointer(np.random.default_rng(0))
explorer = autotelic.Explorer(robot.action_space, robot.goal_space, horizon=800)
while explorer.rollouts < 800:
    trials = explorer.ask(8)
    explorer.tell(trials, robot.rollout(trials.actions))

goal = [1.0, 0.5]
(dot,) = robot.rollout(explorer.reach([goal]))
print(f"Missed {goal} by {np.linalg.norm(dot - goal):.3f} m")
