"""The synthetic office's hosts and their habits, which depend on the seed alone."""

from dataclasses import dataclass
from ipaddress import ip_address

import numpy as np

_FEWEST_DESKS, _MOST_DESKS = 40, 2000
_ROWS_A_DESK = 2500
_OUTSIDE = int(ip_address("198.18.0.0"))
_OUTSIDE_SIZE = 2**17
_SERVERS = {
    "resolvers": ("10.0.0.10", "10.0.0.11"),
    "files": ("10.0.0.20", "10.0.0.21"),
    "apps": tuple(f"10.0.0.{n}" for n in range(30, 38)),
    "backup": ("10.0.0.40",),
    "monitor": ("10.0.0.41",),
    "inventory": ("10.0.0.42",),
    "retired": ("10.0.0.99",),
    "printers": tuple(f"10.0.1.{n}" for n in range(10, 16)),
    "web": ("192.168.100.10", "192.168.100.11"),
    "mail": ("192.168.100.25",),
    "gateway": ("192.168.100.22",),
}


@dataclass(frozen=True)
class Pool:
    """Hosts, by their place in the network's addresses, and how busy each is."""

    hosts: np.ndarray
    weights: np.ndarray

    def draw(self, size: int, rng: np.random.Generator) -> np.ndarray:
        return rng.choice(self.hosts, size, p=self.weights / self.weights.sum())


class Network:
    """An office of a size to make `rows` connections on a weekday, and the world that it meets."""

    def __init__(self, seed: int, rows: int) -> None:
        rng = np.random.default_rng([seed, 0])
        self._places: dict[str, int] = {}
        self.pools = {name: self._pool(list(hosts)) for name, hosts in _SERVERS.items()}
        self.pools["servers"] = self._pool(list(self._places))
        self.pools["exposed"] = self._pool([f"192.168.100.{n}" for n in range(1, 63)])

        # A larger office has the desks of a smaller one, and more.
        count = int(np.clip(rows // _ROWS_A_DESK, _FEWEST_DESKS, _MOST_DESKS))
        slots = [f"10.1.{subnet}.{n}" for subnet in range(16) for n in range(10, 250)]
        desks = rng.permutation(slots)[:count].tolist()
        habits = rng.lognormal(0, 0.7, (3, _MOST_DESKS))[:, :count]
        self.pools["desks"] = self._pool(desks, habits[0])
        self.pools["desks_by_files"] = self._pool(desks, habits[0] * habits[1])
        self.pools["desks_by_calls"] = self._pool(desks, habits[2] ** 2)
        self.pools["admins"] = self._pool(desks[:3])
        self.pools["desks_v6"] = self._pool([f"fd00:1::{n + 16:x}" for n in range(count // 4)])
        self.pools["desk_range"] = self._pool(slots)
        self._inside = len(self._places)
        #: The host that an outbreak comes from: an ordinary desk, neither idle nor the busiest.
        self.victim = desks[3 + int(np.argsort(habits[0, 3:_FEWEST_DESKS])[rng.integers(10, 30)])]
        self.pools["victim"] = self._pool([self.victim])

        outside = iter(rng.permutation(_OUTSIDE_SIZE).tolist())
        for name, size, skew in (
            ("sites", 5000, 1.0),
            ("upstream", 4, 1.0),
            ("visitors", 8000, 0.6),
            ("partners", 300, 1.0),
            ("scanners", 3000, 0.9),
            ("controller", 1, 0.0),
        ):
            hosts = [str(ip_address(_OUTSIDE + next(outside))) for _ in range(size)]
            self.pools[name] = self._pool(hosts, np.arange(1.0, size + 1) ** -skew)
        self.pools["sites_v6"] = self._pool([f"2001:db8:{n:x}::1" for n in range(1, 200)])
        self.addresses = list(self._places)

    def _pool(self, addresses: list[str], weights: np.ndarray | None = None) -> Pool:
        hosts = [self._places.setdefault(address, len(self._places)) for address in addresses]
        return Pool(np.array(hosts), np.ones(len(hosts)) if weights is None else weights)

    def is_local(self, hosts: np.ndarray) -> np.ndarray:
        """Which of the hosts are the office's own."""
        return hosts < self._inside
