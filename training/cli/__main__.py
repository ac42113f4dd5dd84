"""Lets `torchrun -m training.cli` start the command."""

from training.cli import main

main(prog_name="gait-train")
