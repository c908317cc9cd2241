"""The grammar: lattices, the chart, and its agreement with the roles."""
