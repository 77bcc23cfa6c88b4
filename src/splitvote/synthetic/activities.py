"""What goes on in the synthetic office: work, chores, the internet's noise and outbreaks."""

from dataclasses import dataclass
from typing import Literal

OutbreakKind = Literal[
    "worm_scan", "port_scan", "password_guessing", "beaconing", "spam", "dns_tunnel", "syn_flood"
]

_WORKING_HOURS = (7.0, 16.0)
_ALL_DAY = (0.0, 24.0)
_ANSWERED = (("SF", 0.93), ("RSTO", 0.03), ("RSTR", 0.015), ("S1", 0.01), ("OTH", 0.007),
             ("S0", 0.006), ("REJ", 0.002))  # fmt: skip
_DATAGRAMS = (("SF", 0.985), ("S0", 0.015))
_PINGS = (("OTH", 1.0),)
_PROBES = (("S0", 0.8), ("REJ", 0.15), ("RSTO", 0.05))
_MOSTLY_CLOSED = (("REJ", 0.6), ("S0", 0.37), ("RSTO", 0.03))
_SOME_ASLEEP = (("SF", 0.65), ("S0", 0.3), ("REJ", 0.05))
_LOGINS = (("SF", 0.75), ("RSTO", 0.15), ("RSTR", 0.1))
_SCANNED_PORTS = (22, 23, 23, 25, 80, 443, 445, 445, 1433, 2323, 3306, 3389, 5900, 6379, 8080, 8443)


@dataclass(frozen=True)
class Activity:
    """One kind of traffic, between two of the network's pools of hosts."""

    #: Its part of a weekday's rows, on the days when it happens.
    share: float
    sources: str
    destinations: str
    ports: tuple[int, ...] | range
    service: str = "-"
    protocol: str = "tcp"
    states: tuple[tuple[str, float], ...] = _ANSWERED
    #: The typical bytes sent and received, and seconds taken, where there is an answer.
    typical: tuple[float, float, float] = (1500, 9000, 2)
    #: How far single connections stray from the typical, as a standard deviation of logarithms.
    spread: float = 1.2
    burst: float = 1.5
    gap_seconds: float = 1.0
    #: The chances that a visit's next connection goes to another host, and to another port.
    roams: tuple[float, float] = (0, 0)
    keeps_source_port: bool = False
    #: When visits start, in UTC. Working hours also mean far less at the weekend.
    hours: tuple[float, float] = _WORKING_HOURS
    weekdays: tuple[int, ...] | range = range(7)
    #: The chance that it happens at all on one of those days.
    chance: float = 1.0
    #: Whether it all comes from one source, chosen anew each day.
    one_source: bool = False
    #: Whether its connections are evenly spaced, as a timer's are.
    regular: bool = False
    #: What an IDS calls it, if it is an attack.
    signature: str | None = None

    @property
    def is_work(self) -> bool:
        return self.hours == _WORKING_HOURS


# One activity to a line or two reads as the table that it is.
# fmt: off
_WORK = (
    Activity(0.335, "desks", "sites", (443,), "ssl", burst=7, gap_seconds=0.3, roams=(0.5, 0)),
    Activity(0.02, "desks_v6", "sites_v6", (443,), "ssl", burst=6, gap_seconds=0.3, roams=(0.5, 0)),
    Activity(0.03, "desks", "sites", (80,), "http", typical=(400, 2500, 0.3), burst=2),
    Activity(0.21, "desks", "resolvers", (53,), "dns", "udp", _DATAGRAMS, (42, 120, 0.01), 0.4,
             burst=4, gap_seconds=0.15),
    Activity(0.03, "desks", "resolvers", (88, 389), "krb_tcp", typical=(1600, 1700, 0.01), burst=3,
             gap_seconds=0.05),
    Activity(0.04, "desks_by_files", "files", (445,), "smb", typical=(9000, 60_000, 15), burst=3),
    Activity(0.055, "desks_by_files", "apps", (443, 8443), "ssl", burst=5, gap_seconds=0.5),
    Activity(0.003, "desks", "printers", (631, 9100), states=_SOME_ASLEEP, typical=(9e4, 200, 4)),
    Activity(0.002, "admins", "servers", (22,), "ssh", typical=(5000, 20_000, 60), roams=(0.6, 0)),
    Activity(0.006, "desks_by_calls", "sites", range(3478, 3482), "-", "udp", _SOME_ASLEEP[:2],
             (2e5, 2e5, 90), burst=6, gap_seconds=0.05, roams=(0.4, 0.5), keeps_source_port=True),
)

_ROUND_THE_CLOCK = (
    Activity(0.05, "desks", "sites", (443,), "ssl", typical=(900, 4500, 0.5), hours=_ALL_DAY),
    Activity(0.03, "desks", "resolvers", (53,), "dns", "udp", _DATAGRAMS, (42, 120, 0.01), 0.4,
             hours=_ALL_DAY),
    Activity(0.05, "resolvers", "upstream", (53,), "dns", "udp", _DATAGRAMS, (50, 200, 0.03), 0.4,
             burst=3, gap_seconds=0.1, hours=_ALL_DAY),
    Activity(0.008, "desks", "resolvers", (123,), "ntp", "udp", _DATAGRAMS, (48, 48, 0.001), 0,
             keeps_source_port=True, hours=_ALL_DAY),
    Activity(0.055, "visitors", "web", (443,), "ssl", burst=5, gap_seconds=0.4, hours=_ALL_DAY),
    Activity(0.008, "visitors", "web", (80,), "http", typical=(350, 600, 0.1), hours=_ALL_DAY),
    Activity(0.001, "partners", "gateway", (22,), "ssh", typical=(4000, 9000, 30), hours=_ALL_DAY),
    Activity(0.012, "partners", "mail", (25,), "smtp", typical=(20_000, 500, 1), hours=_ALL_DAY),
    Activity(0.012, "monitor", "servers", (0,), "-", "icmp", _PINGS, (56, 56, 0.001), 0, burst=20,
             gap_seconds=0.02, roams=(1, 0), hours=_ALL_DAY),
    Activity(0.008, "monitor", "servers", (22, 443, 445), states=_LOGINS, typical=(20, 40, 0.01),
             burst=20, gap_seconds=0.05, roams=(1, 0.5), hours=_ALL_DAY),
)

#: Innocent, but as sudden and as repetitive as an attack.
_CHORES = (
    Activity(0.012, "backup", "files", (445,), "smb", typical=(4e4, 5e6, 8), burst=150,
             gap_seconds=0.3, hours=(0.5, 2)),
    Activity(0.02, "backup", "desks", (445,), "smb", states=_SOME_ASLEEP, typical=(4e4, 5e6, 8),
             burst=200, gap_seconds=0.3, roams=(0.2, 0), hours=(2, 5), weekdays=(5,)),
    Activity(0.02, "desks", "apps", (8530,), "http", typical=(600, 8e5, 3), burst=25,
             gap_seconds=0.2, hours=(8, 10), weekdays=(2,)),
    Activity(0.001, "inventory", "desks", (135, 445, 5985), states=_SOME_ASLEEP, burst=100,
             gap_seconds=0.2, roams=(0.7, 0.7), hours=(11, 11.5), weekdays=(3,)),
    Activity(0.004, "mail", "partners", (25,), "smtp", typical=(6e4, 500, 1), burst=200,
             gap_seconds=0.2, roams=(1, 0), hours=(9, 10), weekdays=range(5), chance=0.2),
    Activity(0.0003, "desks", "retired", (445, 9100), states=(("S0", 1.0),), burst=5,
             gap_seconds=3, chance=0.3, one_source=True),
    Activity(0.003, "desks", "sites", (443,), "ssl", typical=(3e5, 5000, 2), burst=300,
             gap_seconds=0.2, chance=0.3, one_source=True),
)

_ATTACKS = (
    Activity(0.004, "scanners", "exposed", _SCANNED_PORTS, states=_PROBES, typical=(0, 0, 0.05),
             burst=12, gap_seconds=0.2, roams=(1, 0), keeps_source_port=True, hours=_ALL_DAY,
             signature="Sweep of one port"),
    Activity(0.0015, "scanners", "exposed", _SCANNED_PORTS, states=_PROBES, typical=(0, 0, 0.05),
             gap_seconds=30, roams=(1, 1), hours=_ALL_DAY, signature="Probe by a known scanner"),
    Activity(0.0015, "scanners", "exposed", range(1, 10_000), states=_PROBES, typical=(0, 0, 0.05),
             burst=30, gap_seconds=0.1, roams=(0, 1), hours=_ALL_DAY, signature="Port scan"),
    Activity(0.0003, "scanners", "exposed", (0,), "-", "icmp", _PINGS, (8, 0, 0.001), 0, burst=15,
             gap_seconds=0.1, roams=(1, 0), hours=_ALL_DAY, signature="Ping sweep"),
    Activity(0.0018, "scanners", "gateway", (22,), "ssh", states=_LOGINS, typical=(1200, 2100, 3),
             spread=0.3, burst=20, gap_seconds=2, hours=_ALL_DAY, signature="SSH login guessing"),
    Activity(0.0009, "scanners", "web", (80,), "http", typical=(300, 500, 0.1), spread=0.7,
             burst=8, gap_seconds=0.5, hours=_ALL_DAY, signature="Web exploit attempt"),
)

#: Each one's share is the outbreak's to give.
OUTBREAKS: dict[OutbreakKind, Activity] = {
    "worm_scan": Activity(
        0, "victim", "desk_range", (445,), states=_PROBES, typical=(150, 100, 0.1), burst=120,
        gap_seconds=0.15, roams=(1, 0), hours=(9, 20), signature="SMB worm spreading"),
    "port_scan": Activity(
        0, "victim", "servers", range(1, 10_000), states=_MOSTLY_CLOSED,
        typical=(0, 0, 0.002), burst=250, gap_seconds=0.05, roams=(0, 1), hours=(13, 15),
        signature="Port scan from inside"),
    "password_guessing": Activity(
        0, "victim", "apps", (22,), "ssh", states=_LOGINS, typical=(1400, 2300, 2), spread=0.3,
        burst=300, gap_seconds=1, hours=(10, 18), signature="SSH login guessing from inside"),
    "beaconing": Activity(
        0, "victim", "controller", (443,), "ssl", typical=(620, 310, 0.3), spread=0.15, burst=1,
        hours=_ALL_DAY, regular=True, signature="Beacon to a controller"),
    "spam": Activity(
        0, "victim", "partners", (25,), "smtp", states=_SOME_ASLEEP, typical=(3000, 400, 2),
        spread=0.4, burst=100, gap_seconds=2, roams=(1, 0), hours=(9, 20), signature="Spam bot"),
    "dns_tunnel": Activity(
        0, "victim", "controller", (53,), "dns", "udp", _DATAGRAMS, (200, 300, 0.05), 0.2,
        burst=100, hours=(9, 20), signature="DNS tunnel"),
    "syn_flood": Activity(
        0, "victim", "controller", (80,), states=(("S0", 1.0),), burst=1000, gap_seconds=0.01,
        hours=(9, 20), signature="SYN flood from inside"),
}
# fmt: on

EVERYDAY = (*_WORK, *_ROUND_THE_CLOCK, *_CHORES, *_ATTACKS)

#: Every attack's signature. An attack's rows carry its place here.
SIGNATURES = tuple(each.signature for each in (*_ATTACKS, *OUTBREAKS.values()) if each.signature)
