"""`python -m causeline` is the `causeline` command."""

from causeline.cli.app import main

main()
