"""What a constructor raises reaches the user as plain text."""

import pytest

import autotelic


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (autotelic.InputError('No "arm".\nIt\'s unplugged.'), 'No "arm".\nIt\'s unplugged.\n'),
        (ValueError("Too long.", "a definition"), "Too long.\n"),
        (ValueError(OSError("No port.")), "No port.\n"),
        (TypeError(), "TypeError (test_refusals.py, line"),
    ],
)
def test_a_constructors_refusal_is_shown_as_it_was_written(error, shown):
    def robot():
        raise error

    with pytest.raises(autotelic.InputError) as refusal:
        autotelic.make("environment", robot)
    assert str(refusal.value).startswith(f"[environment] {shown}")
