"""The checks of each kind. A check's docstring has two paragraphs: the rule, then the fix."""

from collections.abc import Callable

from autotelic.conformance.checks import environments, laws, parts, universal
from autotelic.conformance.subjects import PLUGIN, Subject

Check = Callable[[Subject], None]

GATES = (
    universal.check_builds,
    parts.check_shapes,
    environments.check_rollout,
    universal.check_global_random_state,
    parts.check_same_seed,
    environments.check_repeatable,
)
"""When one of these fails, the checks after it are skipped."""


def _for_part(*own: Check) -> tuple[Check, ...]:
    return (
        universal.check_builds,
        parts.check_shapes,
        parts.check_degenerate_data,
        parts.check_inputs_unchanged,
        universal.check_global_random_state,
        parts.check_same_seed,
        parts.check_resume,
        *own,
        universal.check_short_run,
    )


CHECKS: dict[str, tuple[Check, ...]] = {
    PLUGIN: (universal.check_plugin,),
    "environment": (
        universal.check_builds,
        environments.check_rollout,
        environments.check_attributes,
        environments.check_actions_unchanged,
        universal.check_global_random_state,
        environments.check_repeatable,
        environments.check_state,
        environments.check_time,
        environments.check_batch_equals_singles,
        environments.check_contexts,
        environments.check_frames,
        universal.check_short_run,
    ),
    "partitioner": _for_part(laws.check_regions_tile, laws.check_identical_goals),
    "interest": _for_part(laws.check_any_history, laws.check_order_of_regions),
    "maturation": _for_part(laws.check_clock),
    "limits": _for_part(laws.check_limits_agree),
    "metric": _for_part(laws.check_sizes),
    "inverse": _for_part(
        laws.check_unit_box,
        parts.check_queries_change_nothing,
        laws.check_rows_independent,
        laws.check_learns,
    ),
    "forward": _for_part(
        parts.check_queries_change_nothing,
        laws.check_rows_independent,
        laws.check_learns,
        laws.check_jacobians,
        laws.check_forecast,
    ),
    "selector": _for_part(laws.check_unit_box),
    "variation": _for_part(laws.check_unit_box, laws.check_rollouts_per_goal),
    "competence": _for_part(laws.check_nearer_is_better, laws.check_periods),
    "method": _for_part(parts.check_queries_change_nothing),
}
