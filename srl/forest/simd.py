"""Functions of float32 for kernels. Unlike Python's and libm's, loops over them vectorise."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ccg.base.jit import jit_inline

F = np.float32


def _extreme(name: str) -> Any:
    @intrinsic
    def extreme(typing: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, b: ir.IRBuilder, signature: Any, values: list[Any]) -> Any:
            real = ir.FloatType()
            function = b.module.declare_intrinsic(name, [real], ir.FunctionType(real, [real] * 2))
            return b.call(function, values, fastmath=("nnan", "nsz"))

        return types.float32(types.float32, types.float32), generate

    return extreme


least, most = _extreme("llvm.minnum"), _extreme("llvm.maxnum")  # for numbers that are never NaN


@jit_inline
def exp(x: F) -> F:
    """For x up to 0, good to 3e-6. The floor keeps products clear of underflow."""
    x = most(x, F(-40)) * F(1.44269504)
    whole = np.floor(x + F(0.5))
    x = (x - whole) * F(0.69314718)
    series = F(1) + x * (F(1) + x * (F(1 / 2) + x * (F(1 / 6) + x * (F(1 / 24) + x * F(1 / 120)))))
    return series * np.int32((np.int32(whole) + 127) << 23).view(F)


@jit_inline
def tanh(x: F) -> F:
    """Lambert's continued fraction, good to 1e-4."""
    x = min(max(x, F(-4.97)), F(4.97))
    square = x * x
    above = F(135135) + square * (F(17325) + square * (F(378) + square))
    below = F(135135) + square * (F(62370) + square * (F(3150) + square * F(28)))
    return x * above / below
