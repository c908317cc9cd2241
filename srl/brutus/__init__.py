"""Brutus, the role labeller of Boxwell et al. (2011), trained from packed charts."""

from srl.brutus.charts import write_lattices
from srl.brutus.model import BrutusModel

__all__ = ["BrutusModel", "write_lattices"]
