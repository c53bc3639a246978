"""Whether two runs gave the same results, up to round-off."""

import math
import re
from decimal import Decimal

# A mode is found to about half the digits of a float, and a numerical derivative loses more.
RELATIVE, ABSOLUTE = 1e-5, 1e-7

NUMBER = re.compile(r"([-−]?\d+(?:\.\d*)?(?:e[-+]?\d+)?)")
# An object's address; and which parameter a refusal names when the mass escapes along a diagonal.
ARBITRARY = re.compile(r"0x[0-9a-f]+|(?<=as\s)\S+(?=\sgoes\sto)")


def differences(native, wasm, place=""):
    """A line for each number or text that differs in two results of `values.plain`."""
    if isinstance(native, dict) and isinstance(wasm, dict) and native.keys() == wasm.keys():
        for key in native:
            yield from differences(native[key], wasm[key], f"{place}/{key}")
    elif isinstance(native, list) and isinstance(wasm, list) and len(native) == len(wasm):
        for k, pair in enumerate(zip(native, wasm, strict=True)):
            yield from differences(*pair, f"{place}[{k}]")
    elif not _same(native, wasm):
        yield f"{place}: {native!r:.600} natively, but {wasm!r:.600} on wasm32"


def _same(a, b):
    if isinstance(a, float) and isinstance(b, float):
        return _close(a, b) or (math.isnan(a) and math.isnan(b))
    if isinstance(a, str) and isinstance(b, str):
        # Words and numbers alternate. Spaces do not count, since numbers are padded with them.
        a, b = (NUMBER.split(ARBITRARY.sub("", text)) for text in (a, b))
        words = [["".join(part.split()) for part in parts[::2]] for parts in (a, b)]
        return words[0] == words[1] and all(map(_same_in_print, a[1::2], b[1::2]))
    return a == b


def _same_in_print(a, b):
    """A number halfway between two roundings may go either way, but a count may not differ."""
    a, b = (text.replace("−", "-") for text in (a, b))
    unit = min(10.0 ** Decimal(text).as_tuple().exponent for text in (a, b))
    return _close(float(a), float(b), 1.01 * unit if "." in a + b else 0)


def _close(a, b, rounding=0):
    return math.isclose(a, b, rel_tol=RELATIVE, abs_tol=ABSOLUTE + rounding)
