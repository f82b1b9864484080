"""`python -m evenhand` is the `evenhand` command."""

from _evenhand_program import main

main()
