"""Runs real jobs on a real SeaTunnel and real databases, on loopback only. `.ci/engine` builds what it needs."""
