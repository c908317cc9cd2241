"""The grammar of models of format 1, whose networks score the chart and then read it."""
