"""The contract of each kind of component. A component matches one; it inherits from nothing.

Environments work in their own units. Every other component sees actions, outcomes and contexts
rescaled to the unit box. Arrays are float64 and batch first, with d dimensions of action, k of
outcome and c of context (0 without one). A component leaves its inputs unchanged.

A kind's protocol has what a component must define. Its extras have what it may define, each with
the default that applies otherwise. Any component may also take the constructor keyword `rng`: its
own `numpy.random.Generator`, which the host seeds and saves.

If the goal space has groups, each group gets its own copy of each part, which sees only that
group's dimensions. So a component need not know about groups.
"""
