"""Constraint instances: finding, reading and building them, and checking their solutions."""

from votary.instances.files import find_instances, format_of, write_decompressed
from votary.instances.instance import Check, Instance
from votary.instances.reading import InstanceSource, as_instance, read_instance

__all__ = [
    "Check",
    "Instance",
    "InstanceSource",
    "as_instance",
    "find_instances",
    "format_of",
    "read_instance",
    "write_decompressed",
]
