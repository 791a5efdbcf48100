"""An arm that must grasp a stick to move a toy."""
