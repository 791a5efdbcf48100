"""Any continuous-control Gymnasium environment, with a whole episode as one rollout."""
