"""`python -m autotelic` is the command line."""

from autotelic.cli import main

if __name__ == "__main__":
    main(prog_name="autotelic")
