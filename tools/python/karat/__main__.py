"""`python -m karat` is the karat command."""

from karat._command import main

main()
