"""The `gait` command. Its modules import NumPy and the runtime inside functions, which keeps `--help` quick."""

from gait_sdk.cli.shell import Commands

main = Commands(
    __name__,
    [
        *("demo", "inspect", "extract", "embed"),
        *("enroll", "identify", "verify", "list", "walks", "rename", "remove", "remove-walk", "copy"),
        *("adapt", "calibrate"),
        *("watch", "doctor"),
    ],
    "Tell who is walking from 2D pose keypoints.",
)
