import ctypes

import numpy as np
import pytest
from llvmlite import binding, ir

from srl.forest.scorers.nn.inference import IntegerTape
from srl.forest.scorers.nn.instructions import I8, I64, INSTRUCTIONS, Operands, choose, emit_product
from srl.forest.scorers.nn.integers import product, quantise
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import SavedWeights, pack, unpack

X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
# A processor of each kind, the feature that lets this one run its code, and its instruction.
TARGETS = {
    "AVX-512 VNNI": (X86, "cascadelake", "avx512vnni", "vpdpbusd"),
    "AVX-VNNI": (X86, "alderlake", "avxvnni", "vpdpbusd"),
    "AVX-512": (X86, "skylake-avx512", "avx512bw", "vpmaddubsw"),
    "AVX2": (X86, "haswell", "avx2", "vpmaddubsw"),
    "ARM dot product": (ARM, "neoverse-n1", "dotprod", "sdot"),
    "plain": (ARM, "generic", None, "mla"),
}
binding.initialize_all_targets()
binding.initialize_all_asmprinters()


def module(use, triple):
    found = ir.Module()
    found.triple = triple
    kind = ir.FunctionType(ir.VoidType(), [I8.as_pointer()] * 6 + [I64] * 3)
    function = ir.Function(found, kind, "product")
    builder = ir.IRBuilder(function.append_basic_block())
    emit_product(builder, use, Operands(*function.args))
    builder.ret_void()
    return binding.parse_assembly(str(found))


def stand_in(use):
    """The same tiles, with the instruction spelled out as its maker's manual defines it."""

    def step(b, total, x, w):
        for k in range(4):
            up, down = total.type(24 - 8 * k), total.type(24)
            byte = (b.ashr if use.signed else b.lshr)(b.shl(x, up), down)
            total = b.add(total, b.mul(byte, b.ashr(b.shl(w, up), down)))
        return total

    if use.narrow:
        return INSTRUCTIONS["plain"]._replace(tiles=use.tiles)
    return use._replace(step=step, tiles=[(min(rows, 2), n) for rows, n in use.tiles])


def awkward(rng, depth, width):
    """Columns that are bell-shaped, of one sign, spiky, constant and empty."""
    weights = rng.standard_normal((depth, width)) ** rng.choice([1, 2, 5, 0], width)
    weights[:, -1] = 0
    return weights * rng.choice([-1, 1], width)


@pytest.mark.parametrize("name", INSTRUCTIONS)
def test_each_processor_gets_its_own_instruction(name):
    triple, processor, _, instruction = TARGETS[name]
    assert choose(triple, processor, "") == name
    machine = binding.Target.from_triple(triple).create_target_machine(processor)
    assert instruction in machine.emit_assembly(module(INSTRUCTIONS[name], triple))


def test_a_feature_that_is_switched_off_is_not_used():
    assert choose(X86, "znver4", "-avx512f") == "AVX2"
    assert choose(X86, "generic", "+avx2") == "AVX2"
    assert choose(X86, "haswell", "-avx2") == "plain"


@pytest.mark.parametrize("name", INSTRUCTIONS)
def test_each_path_gives_the_exact_product(name):
    features, needed, use = binding.get_host_cpu_features(), TARGETS[name][2], INSTRUCTIONS[name]
    use = use if needed is None or features.get(needed) else stand_in(use)
    machine = binding.Target.from_default_triple().create_target_machine(
        binding.get_host_cpu_name(), features.flatten(), opt=0, jit=True
    )
    engine = binding.create_mcjit_compiler(module(use, binding.get_process_triple()), machine)
    engine.finalize_object()
    kind = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6, *[ctypes.c_int64] * 3)
    run, rng = kind(engine.get_function_address("product")), np.random.default_rng(0)
    for rows, depth, width in [(1, 16, 32), (17, 48, 96), (47, 384, 64), (64, 32, 32)]:
        matrix = quantise(awkward(rng, depth, width))
        matrix.columns[:, 0] = 1
        weights = matrix.panels.transpose(1, 2, 4, 0, 3).reshape(depth, width).astype(int)
        # The first rows drive one column's sums as high, and as low, as they can go.
        extremes = np.hstack([weights > 0, weights < 0]).T[:: 1 + 2 * width // (rows + 1)] * 255
        x = np.vstack([extremes, rng.integers(0, 256, (rows, depth))])[:rows].astype("u1", "C")
        ranges, out = np.tile(np.float32([1, 0]), (rows, 1)), np.empty((rows, width), np.float32)
        run(*(a.ctypes.data for a in (x, ranges, *matrix[:3], out)), rows, depth // 16, width // 32)
        assert (out == (x.astype(int) - 128) @ weights).all()


@pytest.mark.parametrize(
    ("rows", "depth", "width"), [(0, 5, 3), (3, 0, 4), (1, 1, 1), (99, 70, 45)]
)
def test_a_product_is_near_the_real_one(rows, depth, width):
    rng = np.random.default_rng(0)
    x, weights, bias = (rng.standard_normal(s) for s in [(rows, depth), (depth, width), width])
    x *= 10 ** rng.uniform(-3, 3, (rows, 1))
    error = product(x, quantise(weights, bias)) - (x @ weights + bias)
    assert error.shape == (rows, width)
    assert (np.abs(error) <= 1e-6 + 0.06 * np.linalg.norm(x, axis=1, keepdims=True)).all()


def test_the_integer_tape_follows_the_real_one_whatever_the_batch():
    rng = np.random.default_rng(0)
    shapes = {"features": (30, 20), "in": (20, 72), "in.bias": (72,), "recurrent": (2, 12, 36)}
    packed = pack({n: rng.normal(0, 0.2, s).astype("f4") for n, s in shapes.items()}, "")
    starts = np.cumsum([0, *rng.integers(1, 9, 60)])
    ids = rng.integers(-1, 30, (starts[-1], 4), np.int32)
    table = Tensor(rng.normal(0, 0.2, (30, 72)).astype("f4"))

    def states(tape, ids, starts):
        x = tape.linear(tape.embed("features", ids), "in")
        return tape.bilstm(
            tape.gather((table, ids[:, :1]), (table, ids[:, 1:2] % 30), onto=x),
            "recurrent",
            starts,
            0,
        )

    tape = IntegerTape(SavedWeights(packed, ""))
    together = states(tape, ids, starts).value
    assert together == pytest.approx(states(Tape(unpack(packed, "")), ids, starts).value, abs=0.03)
    alone = [
        states(tape, own, np.array([0, len(own)])).value for own in np.split(ids, starts[1:-1])
    ]
    assert (np.vstack(alone) == together).all()
