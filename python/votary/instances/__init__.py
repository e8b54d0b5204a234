"""Constraint instances: finding, reading and building them, and checking their solutions."""

from votary.instances.builder import InstanceBuilder
from votary.instances.files import find_instances, format_of, minizinc_files, write_decompressed
from votary.instances.instance import Check, Instance
from votary.instances.reading import InstanceSource, as_instance, read_instance
from votary.instances.terms import Term, if_then_else, maximum, minimum

__all__ = [
    "Check",
    "Instance",
    "InstanceBuilder",
    "InstanceSource",
    "Term",
    "as_instance",
    "find_instances",
    "format_of",
    "if_then_else",
    "maximum",
    "minimum",
    "minizinc_files",
    "read_instance",
    "write_decompressed",
]
