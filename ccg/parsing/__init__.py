"""From supertag lattices to packed forests, within a budget."""
