"""Shares a world over WebSockets. This is the only importer of websockets, and is itself imported only when used."""
