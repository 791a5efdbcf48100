"""What autotelic keeps on disk, and the tables that it reads and writes. Plain data only."""
