"""``python -m votary``."""

from votary.cli import main

main(prog_name="votary")
