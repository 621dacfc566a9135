"""The lines in which the `tyndall` program and the second Blender report to the add-on."""

ERROR = "tyndall: error: "
WARNING = "tyndall: warning: "
PROGRESS = "frame "


class Refusal(Exception):
    """A fault that the user can mend, with a message that says how."""


def warn(text: str) -> None:
    print(f"\n{WARNING}{text}", flush=True)


def progress(frame: int, text: str) -> None:
    print(f"\n{PROGRESS}{frame}: {text}", flush=True)
