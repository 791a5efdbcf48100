"""A planar arm with any number of joints."""
