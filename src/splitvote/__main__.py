"""`python -m splitvote`."""

from splitvote.cli import main

if __name__ == "__main__":
    main()
