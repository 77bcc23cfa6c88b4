"""The two ways in which a command ends badly. Each message says the cause and what to do."""


class InputError(Exception):
    """A file, an option or a setting was refused."""


class Failure(Exception):
    """Sound input could not be handled: a server is down, the disk is full, the home is busy."""
