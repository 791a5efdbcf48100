"""A billiard table with one ball to learn on, among dice that tumble at random."""
