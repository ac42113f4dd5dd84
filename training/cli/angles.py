"""The type of a `--views` option."""

import click


class Angles(click.ParamType):
    """Degrees with commas between them, as a sorted tuple without repeats."""

    name = "degrees,..."

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple[float, ...]:
        try:
            angles = {float(angle) for angle in value.split(",")}
        except ValueError:
            self.fail("give degrees with commas between them, such as 0,90,180")
        if not all(abs(angle) <= 360 for angle in angles):
            self.fail("a view lies between -360 and 360 degrees")
        return tuple(sorted(angles))
