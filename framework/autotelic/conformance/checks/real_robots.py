"""What the checks do to a real robot, so that its owner can be asked first."""

from autotelic.conformance.checks import environments, universal

MOST_MOVES = {
    environments.check_rollout: 6,
    environments.check_actions_unchanged: 1,
    universal.check_global_random_state: 1,
    environments.check_contexts: 1,
    environments.check_frames: 1,
    universal.check_short_run: 6,
}
"""The checks that move it."""

SIMULATORS_ONLY = (
    environments.check_repeatable,
    environments.check_state,
    environments.check_time,
    environments.check_batch_equals_singles,
)
"""A real robot is never built twice, rewound or sent a batch, so these would prove nothing."""

PLAN = (
    f"up to {sum(MOST_MOVES.values())} moves, one at a time: one with every action at its lower "
    "bound, one with every action at its upper bound, one nearest to zero, and the rest anywhere "
    "between the bounds. If it has set_contexts(), that is also used to put the robot back "
    "where one of those moves began"
)
