"""What people look at: report.html for a run or a study, and the GIF of a replay."""
