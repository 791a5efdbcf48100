"""The quadruped of Baranes & Oudeyer, described once and simulated four ways."""
