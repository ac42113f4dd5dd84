"""The `gait-train` command. Its modules import torch inside functions, which keeps `--help` quick."""

from gait_sdk.cli.shell import Commands

main = Commands(__name__, ["fit", "finetune", "evaluate", "simulate"], "Train and evaluate gait models.")
