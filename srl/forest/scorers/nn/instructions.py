"""The inner loops of the matrix products, in LLVM's IR, for each kind of processor.

All read the same arrays and give the same sums; only the instructions and the tiles differ. The
choice is made as a kernel compiles, for numba's target, by which numba also keys its cache.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import batched
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

PANEL = 32  # columns of weights that lie together
STEPS = 4  # in a run; a step multiplies four bytes of a row by four of each column
RUN = 4 * STEPS
I8, I16, I32, I64, FLOAT = *map(ir.IntType, (8, 16, 32, 64)), ir.FloatType()

Value = Any  # an IR value. Bytes travel four to a lane, in vectors of 32-bit integers.
type Builder = ir.IRBuilder
_intrinsic: Any = intrinsic  # its stubs do not know that callers leave out the first parameter
Tiles = Sequence[tuple[int, int]]  # (rows, vectors) of sums that fit the registers, down to one row


def _call(b: Builder, name: str, result: ir.Type, *arguments: Value) -> Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return b.call(cgutils.get_or_insert_function(b.module, kind, "llvm." + name), arguments)


def _as(b: Builder, vector: Value, element: ir.IntType) -> Value:
    bits = vector.type.count * vector.type.element.width
    return b.bitcast(vector, ir.VectorType(element, bits // element.width))


def _vnni(b: Builder, total: Value, x: Value, w: Value) -> Value:
    name = f"x86.avx512.vpdpbusd.{32 * x.type.count}"
    return _call(b, name, total.type, total, x, w)


def _sdot(b: Builder, total: Value, x: Value, w: Value) -> Value:
    name = "aarch64.neon.sdot.v4i32.v16i8"
    return _call(b, name, total.type, total, _as(b, x, I8), _as(b, w, I8))


def _pairs(b: Builder, total: Value, x: Value, w: Value) -> Value:
    """Each lane of `total` holds two 16-bit sums, of two products a step."""
    name = {8: "x86.avx2.pmadd.ub.sw", 16: "x86.avx512.pmaddubs.w.512"}[x.type.count]
    halves = _as(b, total, I16)
    return _as(b, b.add(halves, _call(b, name, halves.type, _as(b, x, I8), _as(b, w, I8))), I32)


def _plain(b: Builder, total: Value, x: Value, w: Value) -> Value:
    """`_pairs` in operations that every processor has."""
    total, x, w = (_as(b, vector, I16) for vector in (total, x, w))
    eight, low = total.type(8), total.type(255)
    even = b.mul(b.and_(x, low), b.ashr(b.shl(w, eight), eight))
    return _as(b, b.add(total, b.add(even, b.mul(b.lshr(x, eight), b.ashr(w, eight)))), I32)


def _widen(b: Builder, halves: Value) -> Value:
    """Add up each lane's two 16-bit sums."""
    lanes, narrow = halves.type.count, _as(b, halves, I16)
    if name := {8: "x86.avx2.pmadd.wd", 16: "x86.avx512.pmaddw.d.512"}.get(lanes):
        return _call(b, name, halves.type, narrow, narrow.type(1))
    sixteen = halves.type(16)
    return b.add(b.ashr(b.shl(halves, sixteen), sixteen), b.ashr(halves, sixteen))


class Instructions(NamedTuple):
    step: Callable[[Builder, Value, Value, Value], Value]  # (total, inputs, weights) -> total
    lanes: int
    tiles: Tiles
    narrow: bool = False  # a run is summed in 16 bits, which the weights must be made to fit
    signed: bool = False  # the inputs are bytes from -128, not from 0


INSTRUCTIONS = {
    "AVX-512 VNNI": Instructions(_vnni, 16, [(12, 2), (4, 2), (1, 2)]),
    "AVX-VNNI": Instructions(_vnni, 8, [(6, 2), (1, 4)]),
    "AVX-512": Instructions(_pairs, 16, [(4, 2), (1, 2)], narrow=True),
    "AVX2": Instructions(_pairs, 8, [(1, 4)], narrow=True),
    "ARM dot product": Instructions(_sdot, 4, [(4, 4), (1, 8)], signed=True),
    "plain": Instructions(_plain, 4, [(4, 1), (1, 4)], narrow=True),
}
_REAL_TILES = {16: [(12, 2), (4, 2), (1, 2)], 8: [(6, 2), (2, 4), (1, 4)], 4: [(3, 4), (1, 8)]}

# A processor's name implies features that its list may not show, so see what LLVM makes of these.
_PROBE = """
define i32 @bytes(ptr %a, ptr %b) {
  %x = load <64 x i8>, ptr %a
  %w = load <64 x i8>, ptr %b
  %wide_x = EXTEND <64 x i8> %x to <64 x i32>
  %wide_w = sext <64 x i8> %w to <64 x i32>
  %products = mul <64 x i32> %wide_x, %wide_w
  %total = call i32 @llvm.vector.reduce.add.v64i32(<64 x i32> %products)
  ret i32 %total
}
define void @halves(ptr %a) {
  %x = load <32 x i16>, ptr %a
  %squares = mul <32 x i16> %x, %x
  store <32 x i16> %squares, ptr %a
  ret void
}
"""
_SIGNS = {
    "AVX-512 VNNI": ("vpdpbusd", "zmm"),
    "AVX-VNNI": ("vpdpbusd", "ymm"),
    "AVX-512": ("vpmullw", "zmm"),
    "AVX2": ("vpmullw", "ymm"),
    "ARM dot product": ("sdot", ".4s"),
}


@cache
def choose(triple: str, processor: str, features: str) -> str:
    """The key in `INSTRUCTIONS` of the best that a target has."""
    machine = binding.Target.from_triple(triple).create_target_machine(processor, features)
    probe = binding.parse_assembly(_PROBE.replace("EXTEND", "zext" if "86" in triple else "sext"))
    probe.triple = triple
    lines = machine.emit_assembly(probe).splitlines()
    found = (n for n, (op, kind) in _SIGNS.items() if any(op in x and kind in x for x in lines))
    return next(found, "plain")


class Operands(NamedTuple):
    """Pointers to the arrays of `multiply_rows` and `Matrix`, and their sizes."""

    inputs: Value  # bytes [rows, runs × RUN]
    ranges: Value  # [rows, 2]
    panels: Value  # bytes [panels, runs, STEPS, PANEL, 4]
    offsets: Value  # 16-bit [panels, runs, PANEL, 2]
    columns: Value  # [panels, 3, PANEL]
    out: Value  # [rows, panels × PANEL]
    rows: Value
    runs: Value
    count: Value  # of panels


def _place(b: Builder, base: Value, kind: ir.Type, *index: Value) -> Value:
    """The address of an item in an array of 32-bit items. `index` is (i, size, j, size, k...)."""
    flat, *rest = (I64(part) if isinstance(part, int) else part for part in index)
    for size, minor in zip(rest[::2], rest[1::2], strict=True):
        flat = b.add(b.mul(flat, size), minor)
    return b.bitcast(b.gep(b.bitcast(base, I32.as_pointer()), [flat]), kind.as_pointer())


def _load(b: Builder, base: Value, kind: ir.Type, *index: Value) -> Value:
    return b.load(_place(b, base, kind, *index), typ=kind, align=4)


def _spread(b: Builder, item: Value, lanes: int) -> Value:
    vector = b.insert_element(ir.VectorType(item.type, lanes)(None), item, I32(0))
    return b.shuffle_vector(vector, vector, ir.VectorType(I32, lanes)(None))


def _tile(
    b: Builder, use: Instructions, a: Operands, rows: list[Value], panel: Value, at: list[Value]
) -> None:
    """Fill `rows` of the output, in the vectors that start at columns `at` of a panel."""
    whole, real = ir.VectorType(I32, use.lanes), ir.VectorType(FLOAT, use.lanes)
    scale, sums, bias = (
        lambda column, k=k: _load(b, a.columns, real, panel, 3, k, PANEL, column) for k in range(3)
    )

    def first(column: Value) -> Value:
        """Unsigned inputs are 128 too high. Narrow sums take that off run by run."""
        if use.narrow or use.signed:
            return whole(None)
        return b.mul(b.fptosi(sums(column), whole), whole(-128))

    # The output is written in strides that the processor does not foresee, so fetch its lines.
    for row in rows:
        for column in at[:: 16 // use.lanes]:
            line = _place(b, a.out, I8, b.add(row, I64(2)), a.count, panel, PANEL, column)
            _call(b, "prefetch.p0", ir.VoidType(), line, I32(1), I32(3), I32(1))
    totals = [[cgutils.alloca_once(b, whole) for _ in at] for _ in rows]
    for own in totals:
        for total, column in zip(own, at, strict=True):
            b.store(first(column), total)
    with cgutils.for_range(b, a.runs) as loop:
        run = panel, a.runs, loop.index
        # A lone row has too few sums to keep the multipliers busy, unless its runs overlap.
        apart = use.narrow or len(rows) == 1
        starts = [
            _load(b, a.offsets, whole, *run, PANEL, c) if use.narrow else whole(0) for c in at
        ]
        parts = [list(starts) if apart else list(map(b.load, own)) for own in totals]
        for step in range(STEPS):
            weights = [_load(b, a.panels, whole, *run, STEPS, step, PANEL, c) for c in at]
            for row, own in zip(rows, parts, strict=True):
                x = _load(b, a.inputs, I32, row, a.runs, loop.index, STEPS, step)
                x = _spread(b, b.xor(x, I32(0x80808080)) if use.signed else x, use.lanes)
                own[:] = (use.step(b, part, x, w) for part, w in zip(own, weights, strict=True))
        for own, found in zip(totals, parts, strict=True):
            for total, part in zip(own, found, strict=True):
                part = _widen(b, part) if use.narrow else part
                b.store(b.add(b.load(total), part) if apart else part, total)
    fused = f"fmuladd.v{use.lanes}f32"
    for row, own in zip(rows, totals, strict=True):
        unit, middle = (_spread(b, _load(b, a.ranges, FLOAT, row, 2, k), use.lanes) for k in (0, 1))
        for total, column in zip(own, at, strict=True):
            value = b.sitofp(b.load(total), real)
            value = _call(b, fused, real, value, unit, b.fmul(middle, sums(column)))
            value = _call(b, fused, real, value, scale(column), bias(column))
            b.store(value, _place(b, a.out, real, row, a.count, panel, PANEL, column), align=4)


def _over_tiles(
    b: Builder, lanes: int, tiles: Tiles, rows: Value, count: Value
) -> Iterator[tuple[list[Value], Value, list[Value]]]:
    """Emit loops over the output; inside each, yield a tile's rows, its panel and its columns.

    A panel stays in the nearest cache while the rows pass by it.
    """
    loop = partial(cgutils.for_range_slice, b)
    with cgutils.for_range(b, count) as panels:
        done = I64(0)
        for height, vectors in tiles:
            end = b.sub(rows, b.urem(b.sub(rows, done), I64(height)))
            with (
                loop(I64(0), I64(PANEL), I64(vectors * lanes)) as (left, _),
                loop(done, end, I64(height)) as (top, _),
            ):
                at = [b.add(left, I64(v * lanes)) for v in range(vectors)]
                yield [b.add(top, I64(r)) for r in range(height)], panels.index, at
            done = end


def emit_product(b: Builder, use: Instructions, a: Operands) -> None:
    for tile in _over_tiles(b, use.lanes, use.tiles, a.rows, a.count):
        _tile(b, use, a, *tile)


def _arrays(context: Any, b: Builder, kinds: Sequence[Any], values: list[Value]) -> list[Any]:
    return [context.make_array(kind)(context, b, v) for kind, v in zip(kinds, values, strict=False)]


def _instructions(context: Any) -> Instructions:
    return INSTRUCTIONS[choose(*context.codegen().magic_tuple())]


@_intrinsic
def multiply(
    typing: Any, inputs: Any, ranges: Any, panels: Any, offsets: Any, columns: Any, out: Any
) -> Any:
    """In a kernel: fill `out`. The arrays are contiguous, and nothing checks their shapes."""

    def generate(context: Any, b: Builder, signature: Any, values: list[Value]) -> None:
        arrays = _arrays(context, b, signature.args, values)
        count, runs = (b.extract_value(arrays[2].shape, k) for k in (0, 1))
        rows = b.extract_value(arrays[5].shape, 0)
        operands = Operands._make([*(array.data for array in arrays), rows, runs, count])
        emit_product(b, _instructions(context), operands)

    return types.void(inputs, ranges, panels, offsets, columns, out), generate


@_intrinsic
def add_reals(typing: Any, x: Any, panels: Any, out: Any, first: Any) -> Any:
    """In a kernel: add x [rows, k] times rows `first` to `first` + k of the weights to `out`.

    All are float32. `x` may have any strides; `panels` [panels, depth, PANEL] and `out`
    [rows, panels × PANEL] are contiguous. Each sum is taken in order, whatever the tile.
    """

    def generate(context: Any, b: Builder, signature: Any, values: list[Value]) -> None:
        x, panels, out = _arrays(context, b, signature.args[:3], values)
        rows, length = cgutils.unpack_tuple(b, x.shape)
        down, across = (b.ashr(stride, I64(2)) for stride in cgutils.unpack_tuple(b, x.strides))
        count, depth, _ = cgutils.unpack_tuple(b, panels.shape)
        lanes = _instructions(context).lanes
        real, fused = ir.VectorType(FLOAT, lanes), f"fmuladd.v{lanes}f32"
        for own, panel, at in _over_tiles(b, lanes, _REAL_TILES[lanes], rows, count):
            places = [_place(b, out.data, real, r, count, panel, PANEL, c) for r in own for c in at]
            totals = [cgutils.alloca_once_value(b, b.load(place, align=4)) for place in places]
            with cgutils.for_range(b, length) as loop:
                line, k = b.add(values[3], loop.index), b.mul(loop.index, across)
                weights = [_load(b, panels.data, real, panel, depth, line, PANEL, c) for c in at]
                for row, sums in zip(own, batched(totals, len(at), strict=True), strict=True):
                    item = _spread(b, _load(b, x.data, FLOAT, row, down, k), lanes)
                    for total, w in zip(sums, weights, strict=True):
                        b.store(_call(b, fused, real, item, w, b.load(total)), total)
            for total, place in zip(totals, places, strict=True):
                b.store(b.load(total), place, align=4)

    return types.void(x, panels, out, types.int64), generate
