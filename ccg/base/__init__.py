"""What every package stands on: compiling kernels, files, array files and progress."""
