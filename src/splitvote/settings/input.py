"""The `[input]` table: how to read the user's files."""

from splitvote.settings.section import Section


class InputSettings(Section):
    """How to read the user's files."""
