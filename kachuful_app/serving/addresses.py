"""The address that the table gives to phones."""

import ipaddress
import socket

import psutil

from kachuful_env import KachufulError

_VIRTUAL = (
    *("docker", "br-", "bridge", "veth", "virbr", "vbox", "virtualbox", "vmnet", "vmware"),
    *("tun", "tap", "utun", "wg", "tailscale", "zt", "lxc", "lxd"),
)
"""How the names of container, VM and VPN interfaces start. Phones are seldom on those."""


def lan_addresses() -> list[str]:
    """This machine's IPv4 addresses, read from its interfaces, the likeliest for phones first."""
    status = psutil.net_if_stats()
    found = []
    for name, addresses in psutil.net_if_addrs().items():
        for each in addresses:
            if each.family != socket.AF_INET or name not in status or not status[name].isup:
                continue
            address = ipaddress.IPv4Address(each.address)
            if not address.is_loopback and not address.is_link_local:
                virtual = name.lower().startswith(_VIRTUAL)
                home = address.packed[0] == 192
                found.append((virtual, not address.is_private, not home, str(address)))
    if not found:
        raise KachufulError("--lan: this machine is on no network; connect it to Wi-Fi or a cable")
    return [address for *_, address in sorted(found)]
