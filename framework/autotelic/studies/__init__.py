"""Studies: variants × seeds, carried out here or on a cluster, and what their results show."""
