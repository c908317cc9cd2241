"""The little neural toolkit that the `forest` method needs, on numpy and numba.

tape, lstm, optimizer   training: operations with their gradients, over `reals`
inference               labelling: the same operations, over `integers`
torch_tape              the same on PyTorch, for encoders and devices
reals, integers         matrix products, whose inner loops are in `instructions`
"""
