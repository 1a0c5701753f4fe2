"""`python -m cortexdb`."""

from cortexdb.interfaces.cli import main

main(prog_name="cortexdb")
