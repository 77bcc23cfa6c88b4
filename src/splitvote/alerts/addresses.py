"""Matching a column of addresses against networks."""

import ipaddress
from collections.abc import Sequence

import numpy as np
import pandas as pd

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class Addresses:
    """A column of addresses, each distinct one parsed once."""

    def __init__(self, column: pd.Series) -> None:
        self._codes, spellings = pd.factorize(column)
        self._addresses = [_parse(text) for text in spellings]

    def within(self, networks: Sequence[Network]) -> np.ndarray:
        """Which rows' addresses lie in any of the networks."""
        found = [
            address is not None and any(address in network for network in networks)
            for address in self._addresses
        ]
        return np.array([*found, False])[self._codes]  # A missing address has the code -1.


def _parse(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
