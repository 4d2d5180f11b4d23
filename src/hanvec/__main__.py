"""`python -m hanvec`."""

from hanvec.cli import main

main()
