"""Who may connect, and how fast they may talk."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import parse_qs

from moonbox.net import wire


def token_for(address: str) -> str | None:
    """A server on any address but loopback needs one."""
    return None if ipaddress.ip_address(address).is_loopback else secrets.token_urlsafe(16)


@dataclass(frozen=True)
class Gate:
    authority: str  # host:port
    token: str | None

    @property
    def url(self) -> str:
        return f"ws://{self.authority}/" + (f"?token={self.token}" if self.token else "")

    def refusal(self, path: str, origins: list[str]) -> str | None:
        """A browser names the page's origin. Comparing that with the Host header would let a rebound DNS name in."""
        if any(origin != f"http://{self.authority}" for origin in origins):
            return "pages from another origin may not join"
        given = parse_qs(path.partition("?")[2]).get("token", [""])[0]
        if self.token and not secrets.compare_digest(given.encode(errors="replace"), self.token.encode()):
            return "the address needs the token that the server printed"
        return None


class Allowance:
    """A party's rate of messages and of bytes, each a bucket that holds BURST seconds' worth."""

    def __init__(self, now: float) -> None:
        self._messages_until = self._bytes_until = now  # when each will be full again

    def spend(self, size: int, now: float) -> None:
        """Raises Violation."""
        self._messages_until = max(self._messages_until, now) + 1 / wire.MESSAGES_A_SECOND
        self._bytes_until = max(self._bytes_until, now) + size / wire.BYTES_A_SECOND
        if self._messages_until - now > wire.BURST:
            raise wire.Violation(f"it flooded the server with over {wire.MESSAGES_A_SECOND} messages a second")
        if self._bytes_until - now > wire.BURST:
            raise wire.Violation(f"it flooded the server with over {wire.BYTES_A_SECOND // 1024} KiB a second")
