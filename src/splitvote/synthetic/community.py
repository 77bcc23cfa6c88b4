"""Community ID, version 1: the hash by which Zeek and Suricata name the same flow."""

import base64
import hashlib
import struct
from ipaddress import ip_address

import pandas as pd

_PROTOCOL_NUMBERS = {"icmp": 1, "tcp": 6, "udp": 17}


def community_ids(connections: pd.DataFrame, addresses: list[str]) -> list[str]:
    """The id of each connection, with the default seed. ICMP must be a request and its reply."""
    packed = [ip_address(address).packed for address in addresses]

    def hashed(source: int, source_port: int, destination: int, port: int, protocol: str) -> str:
        low, high = sorted(((packed[source], source_port), (packed[destination], port)))
        ends = struct.pack("!BxHH", _PROTOCOL_NUMBERS[protocol], low[1], high[1])
        digest = hashlib.sha1(b"\0\0" + low[0] + high[0] + ends, usedforsecurity=False).digest()
        return "1:" + base64.b64encode(digest).decode()

    names = ("source", "source_port", "destination", "destination_port", "protocol")
    return list(map(hashed, *(connections[name].tolist() for name in names)))
