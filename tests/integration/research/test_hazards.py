"""What the catalogue says of each API is true of the real interpreters."""

import itertools
import json
import math
import subprocess

import pytest

from counterexample.traps import catalogue

# These are about speed, which no test here asserts on.
SLOW = {"python-pop-front", "javascript-shift"}

PYTHON = {
    "round": "(round(2.5), round(3.5)) == (2, 4)",
    "int-of-division": "int((2**53 + 1) / 1) == 2**53 and (int(-7 / 2), -7 // 2) == (-3, -4)",
    "ceil-of-division": "math.ceil((10**17 + 1) / 10) == 10**16",
    "sqrt": "math.sqrt(n := (2**26 + 1) ** 2 - 1) == n**0.5 == 2**26 + 1 == math.isqrt(n) + 1",
    "log": "4.999 < math.log(243, 3) < 5 and math.log2(2**53 - 1) == 53",
    "math-pow": "int(math.pow(3, 40)) != 3**40 and raises(OverflowError, math.pow, 10, 309)",
    "strip-characters": "'text.txt'.rstrip('.txt') == 'te'",
    "split-on-space": "'a  b'.split(' ') == ['a', '', 'b'] and ''.split(' ') == [''] and ''.split() == []",
    "isdigit": "not '-1'.isdigit() and not '1.5'.isnumeric() and '²'.isdigit() and raises(ValueError, int, '²')",
    "repeated-rows": "(rows := [[0] * 2] * 2)[0] is rows[1]",
    "fromkeys-shared": "(edges := dict.fromkeys('ab', []))['a'] is edges['b']",
    "zip": "list(zip('ab', 'a')) == [('a', 'a')]",
    "groupby": "[key for key, _ in itertools.groupby([1, 2, 1])] == [1, 2, 1]",
    "count-overlaps": "'aaa'.count('aa') == 1",
    "title": """"it's McCoy".title() == "It'S Mccoy" """,
    "max-of-empty": "raises(ValueError, max, []) and raises(ValueError, min, [])",
    "bin-of-negative": "bin(-5)[2:] == 'b101'",
    "set-order": "list(set([1, 8])) == [8, 1] and list(set([2, 1])) == [1, 2]",
    "is-on-numbers": "len('a' * 9) is len('b' * 9) and len('a' * 2000) is not len('b' * 2000)",
}

JAVASCRIPT = {
    "sort-default": "same([10, 9].sort(), [10, 9])",
    "sort-boolean": "same([3, 1, 2].sort((a, b) => a > b), [3, 1, 2])",
    "map-parseint": "same(['1', '2', '3'].map(parseInt), [1, NaN, NaN])",
    "parseint-of-number": "parseInt(1 / 2000000) === 5 && parseInt(1e21) === 1",
    "fill-shared": "new Set(Array(2).fill([])).size === 1",
    "map-over-holes": "Array(2).map(() => 1)[0] === undefined",
    "max-of-spread": "throws(RangeError, () => Math.max(...Array(1e6).fill(0))) && Math.max(...[]) === -Infinity",
    "push-of-spread": "throws(RangeError, () => [].push(...Array(1e6).fill(0)))",
    "math-round": "Math.round(-2.5) === -2 && same(Math.round(-0.4), -0)",
    "replace-first": "'a b c'.replace(' ', '') === 'ab c'",
    "tofixed": "(1.005).toFixed(2) === '1.00'",
    "split-characters": "String.fromCodePoint(0x1F600).split('').length === 2",
    "split-on-space": "same('a  b'.split(' '), ['a', '', 'b']) && same(''.split(' '), [''])",
    "bitwise": "(2 ** 31 | 0) < 0 && 1 << 32 === 1",
    "negative-remainder": "-3 % 2 === -1",
    "product-modulo": "(1000000006 * 1000000006) % 1000000007 !== 1 && 1000000006n ** 2n % 1000000007n === 1n",
    "reduce-of-empty": "throws(TypeError, () => [].reduce(Math.max)) && [7].reduce(() => 0) === 7",
    "slice-minus-zero": "same([1, 2].slice(-0), [1, 2]) && same([1, 2].slice(0, -0), [])",
    "array-as-key": "!new Set([[1, 2]]).has([1, 2]) && ![[1, 2]].includes([1, 2])",
}


def raises(kind, function, *arguments):
    with pytest.raises(kind):
        function(*arguments)
    return True


def test_every_hazard_has_a_demonstration():
    shown = {f"python-{name}" for name in PYTHON} | {f"javascript-{name}" for name in JAVASCRIPT}
    assert shown | SLOW == set(catalogue())


def test_the_python_hazards_are_real():
    names = {"math": math, "itertools": itertools, "raises": raises}
    assert [name for name, claim in PYTHON.items() if not eval(claim, dict(names))] == []


def test_the_javascript_hazards_are_real():
    script = f"""
        const same = require('util').isDeepStrictEqual;
        const throws = (kind, action) => {{ try {{ action(); }} catch (error) {{ return error instanceof kind; }} }};
        const claims = {json.dumps(JAVASCRIPT)};
        console.log(JSON.stringify(Object.keys(claims).filter((name) => !eval(claims[name]))));
    """
    assert json.loads(subprocess.run(["node", "-e", script], capture_output=True, check=True).stdout) == []
