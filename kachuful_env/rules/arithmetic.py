"""Reading a formula, and working it out exactly.

Python's parser supplies the grammar alone. Only known words reach it, and its tree is turned into
calls of the operations listed here, so a formula can run no code.
"""

import ast
import bisect
import functools
import itertools
import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from kachuful_env.support import KachufulError, quoted, unknown

MAX_LENGTH = 200
MAX_POWER_DIGITS = 100
VARIABLES = ("bid", "tricks", "size", "off")

Number = int | Fraction
_Term = Callable[[Sequence[int]], Number]

_TOKEN = re.compile(r"[0-9]*\.[0-9]+|[0-9]+|[^\W\d]\w*|\*\*|//|[<>=!]=|\S")
_SPELLINGS = {"^": "**", "\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"}
_HINTS = {
    ".": "numbers are whole, so write 1/2 for a half",
    "=": 'compare with "=="',
    "\N{SUPERSCRIPT TWO}": "write a square as ^2",
    "\N{SUPERSCRIPT THREE}": "write a cube as ^3",
}
_SIGNS = {"+", "-", "*", "/", "//", "**", "<", "<=", ">", ">=", "==", "!=", "(", ")", ","}
_FUNCTIONS: dict[str, Callable[..., Number]] = {"min": min, "max": max, "abs": abs}
_WORDS = (*VARIABLES, *_FUNCTIONS, "if", "else")
_LARGEST_POWER = 10**MAX_POWER_DIGITS


def _divide(dividend: Number, divisor: Number) -> Number:
    quotient, remainder = divmod(dividend, divisor)
    return Fraction(dividend, divisor) if remainder else quotient


def _power(base: Number, exponent: Number) -> Number:
    if exponent.denominator != 1:
        raise KachufulError("has a power that is not a whole number")
    height = max(abs(base.numerator), base.denominator)
    count = abs(exponent.numerator)
    # The first test is a lower bound that costs nothing, and so keeps the second quick.
    too_long = (height.bit_length() - 1) * count > _LARGEST_POWER.bit_length()
    if too_long or height**count > _LARGEST_POWER:
        raise KachufulError(f"has a power beyond 10^{MAX_POWER_DIGITS}")
    result: Number = base**count
    return result if exponent >= 0 else _divide(1, result)


_OPERATIONS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: _power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


class Expression:
    """A formula that has been read. A fault in it is named by its column."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise KachufulError(f"has {len(text):,} characters, and the limit is {MAX_LENGTH}")
        self._tokens = list(_TOKEN.finditer(text))
        if not self._tokens:
            raise KachufulError("is empty")
        words = [_spell(token) for token in self._tokens]
        self._starts = list(itertools.accumulate((len(word) + 1 for word in words), initial=0))
        self.variables = tuple(name for name in VARIABLES if name in words)
        """Those that it uses."""
        _check_brackets(self._tokens)
        try:
            tree = ast.parse(" ".join(words), mode="eval")
        except SyntaxError as error:
            raise self._syntax_fault(error, words) from None
        self._term = self._build(tree.body)

    def __call__(self, inputs: Sequence[int]) -> Number:
        """The formula's value, given one for each of its `variables`."""
        try:
            return self._term(inputs)
        except ZeroDivisionError:
            raise KachufulError("divides by zero") from None

    def _build(self, node: ast.expr) -> _Term:
        match node:
            case ast.Constant(value=int(number)):
                return lambda inputs: number
            case ast.Name(id=name) if name in VARIABLES:
                return operator.itemgetter(self.variables.index(name))
            case ast.UnaryOp():
                sign = _OPERATIONS[type(node.op)]
                term = self._build(node.operand)
                return lambda inputs: sign(term(inputs))
            case ast.BinOp():
                apply = _OPERATIONS[type(node.op)]
                left = self._build(node.left)
                right = self._build(node.right)
                return lambda inputs: apply(left(inputs), right(inputs))
            case ast.IfExp():
                test, yes, no = map(self._build, (node.test, node.body, node.orelse))
                return lambda inputs: yes(inputs) if test(inputs) else no(inputs)
            case ast.Compare():
                return self._comparison(node)
            case ast.Call(func=ast.Name(id=name)) if name in _FUNCTIONS:
                return self._call(name, node)
            case ast.Name(id=name):
                raise self._fault(node.col_offset, f"{name} needs brackets after it")
            case ast.Call(func=function):
                raise self._fault((function.end_col_offset or 0) + 1, "a sign is missing here")
        raise self._fault(node.col_offset, "what starts here is not a number")

    def _comparison(self, node: ast.Compare) -> _Term:
        terms = [self._build(each) for each in (node.left, *node.comparators)]
        links = list(zip([_OPERATIONS[type(op)] for op in node.ops], terms[1:], strict=True))

        def compare(inputs: Sequence[int]) -> int:
            left = terms[0](inputs)
            for holds, term in links:
                right = term(inputs)
                if not holds(left, right):
                    return 0
                left = right
            return 1

        return compare

    def _call(self, name: str, node: ast.Call) -> _Term:
        function = _FUNCTIONS[name]
        terms = [self._build(each) for each in node.args]
        if node.keywords or not terms or (len(terms) == 1) != (name == "abs"):
            needs = "one number" if name == "abs" else "two numbers or more"
            raise self._fault(node.col_offset, f"{name} takes {needs}")
        return lambda inputs: function(*[term(inputs) for term in terms])

    def _syntax_fault(self, error: SyntaxError, words: list[str]) -> KachufulError:
        if words.count("if") > words.count("else"):
            return _at(self._tokens[words.index("if")], 'an "if" has no "else"')
        for token, pair in zip(self._tokens[1:], itertools.pairwise(words), strict=True):
            if _is_value(pair[1]) and (_is_value(pair[0]) or pair[0] == ")"):
                return _at(token, f"a sign is missing before {quoted(token[0])}")
        if not error.offset or error.offset >= self._starts[-1]:
            return _at(self._tokens[-1], f"something must follow {quoted(self._tokens[-1][0])}")
        token = self._token(error.offset - 1)
        return _at(token, f"{quoted(token[0])} is out of place")

    def _token(self, offset: int) -> re.Match[str]:
        """The token at an offset of the text that Python's parser was given."""
        return self._tokens[bisect.bisect(self._starts, offset) - 1]

    def _fault(self, offset: int, problem: str) -> KachufulError:
        return _at(self._token(offset), problem)


read_expression = functools.lru_cache(maxsize=256)(Expression)


def _at(token: re.Match[str], problem: str) -> KachufulError:
    return KachufulError(f"column {token.start() + 1}: {problem}")


def _is_value(word: str) -> bool:
    return word.isdigit() or word in VARIABLES


def _spell(token: re.Match[str]) -> str:
    """A token as Python writes it."""
    word = _SPELLINGS.get(token[0], token[0].lower())
    if word in _SIGNS or word in _WORDS:
        return word
    if word.isascii() and word.isdigit():
        return str(int(word))
    if word.isidentifier():
        raise _at(token, unknown(token[0], _WORDS))
    advice = "".join(f"; {hint}" for sign, hint in _HINTS.items() if sign in word)
    raise _at(token, f"{quoted(token[0])} can't be used{advice}")


def _check_brackets(tokens: list[re.Match[str]]) -> None:
    opened = []
    for token in tokens:
        if token[0] == "(":
            opened.append(token)
        elif token[0] == ")":
            if not opened:
                raise _at(token, '")" closes nothing')
            opened.pop()
    if opened:
        raise _at(opened[-1], '"(" is never closed')
