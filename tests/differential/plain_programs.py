"""Draws expressions and small sequential programs. Each `{kind}` in a form is drawn from the forms of that kind."""

import re
import textwrap

from hypothesis import strategies as st

_FIELD = re.compile(r"(?m)(^ +)?\{([a-z]+)\}")

_LEAVES = {
    "int": ["n", "m", "0", "1", "2", "7", "(-3)", "True"],
    "float": ["0.5", "(-1.25)", "3.0", "1e-3", "n"],
    "str": ["text", "''", "'a,b c'", "'Ab'", "'12'", "'é'"],
    "list": ["items", "other", "[]", "[3, 1, 2]", "[0, n]"],
    "dict": ["table", "{}", "{'a': 1, 'b': 2}"],
    "set": ["set()", "{1, 2}", "{2, 7, 0}"],
    "bool": ["True", "False", "n", "items", "None"],
    "any": ["None", "()", "b'ab'", "n", "text", "items", "table", "0.5"],
    "block": ["n += 1", "items.append(n)", "m = n", "box.value = n", "trace.append(m)"],
    "op": ["+", "-", "*", "//", "%", "&", "|", "^"],
    "order": ["==", "!=", "<", "<=", ">", ">="],
    "error": ["ValueError", "KeyError", "LookupError", "Exception", "ZeroDivisionError"],
    "key": ["'a'", "'b'", "'c'", "text"],
    "index": ["0", "1", "-1", "n"],
}
_FORMS = {
    "int": """
        ({int} {op} {int}) ; (-{int}) ; (~+{int}) ; ({int} ** 2) ; ({int} << 2) ; abs({int}) ; len({list}) ; len({str})
        {list}[{index}] ; {dict}[{key}] ; {dict}.get({key}, {int}) ; sum({list}) ; min({int}, {int}) ; int({float})
        max({list}, default={int}) ; max({list}, key=lambda v: -v) ; int({str}) ; round({float}) ; round({int}, -1)
        {list}.count({int}) ; {list}.index({int}) ; {str}.find({str}) ; divmod({int}, {int})[{index}] ; box.value
        ({int} if {bool} else {int}) ; ({int} or {int}) ; ({int} and {int}) ; (lambda v, w={int}: v - w)({int})
        next(iter({list}), {int}) ; pow({int}, 2, 5) ; sum(v * n for v in {list} if v {order} {int}) ; step({int})
        len({set}) ; ({int}).bit_length() ; items.pop() ; table.pop({key}, {int}) ; table.setdefault({key}, {int})
        """,
    "float": """
        ({float} + {float}) ; ({float} * {int}) ; ({int} / {int}) ; ({float} // {float}) ; ({float} % {float})
        abs({float}) ; round({float}, 1) ; float({str}) ; max({float}, {int}) ; (2 ** -{index}) ; (-{float})
        """,
    "str": """
        ({str} + {str}) ; ({str} * {index}) ; {str}[{index}] ; {str}[{index}:] ; {str}[::-1] ; {str}.upper()
        {str}.strip({str}) ; {str}.replace({str}, {str}) ; {str}.join(map(str, {list})) ; {str}.split(',')[{index}]
        str({any}) ; repr({any}) ; ('%s-%03d' % ({any}, {int})) ; ('%(a)s' % {dict}) ; '{}:{!r}'.format({any}, {any})
        format({float}, '.2f') ; f'{n:>3}{text!r}{items}' ; {str}.zfill({index}) ; {str}.partition({str})[{index}]
        {str}.encode().decode() ; type({any}).__name__ ; hex({int}) ; min({str}, {str}) ; ('%s' % {any})
        """,
    "list": """
        [{int}, {int}] ; [*{list}, {int}] ; ({list} + {list}) ; ({list} * {index}) ; {list}[{index}:] ; {list}[::2]
        sorted({list}, reverse=bool({bool})) ; sorted({set}) ; list(reversed({list})) ; list(range({index}, 4))
        [{int} for n in {list}] ; [v + w for v in {list} if {bool} for w in {list}] ; list({dict}.values())
        [v * w for v, w in zip({list}, {list})] ; [v * w for v, w in enumerate({list}, {int})] ; {list}.copy()
        list(filter(None, {list})) ; list(map(step, {list})) ; list(counted({list})) ; ({list} or {list})
        ({list} if {bool} else {list}) ; [v + w for v, w in zip({list}, {list}, strict=True)]
        """,
    "dict": """
        { {key}: {int}, **{dict} } ; dict({dict}, c={int}) ; ({dict} | {dict}) ; dict.fromkeys({str}, {int})
        { k: v + {int} for k, v in {dict}.items() if {bool} } ; dict(zip({str}, {list})) ; {dict}.copy()
        """,
    "set": """
        set({list}) ; ({set} | {set}) ; ({set} - {set}) ; ({set} & {set}) ; { v % 2 for v in {list} }
        {set}.union({list}) ; { {int}, {int} } ; frozenset({list})
        """,
    "bool": """
        ({int} {order} {int}) ; ({int} {order} {int} {order} {float}) ; ({list} {order} {list}) ; ({any} == {any})
        ({set} {order} {set}) ; ({str} in {str}) ; ({int} in {list}) ; ({key} not in {dict}) ; ({int} in {set})
        (not {bool}) ; ({bool} and {bool}) ; ({bool} or {bool}) ; ({any} is None) ; bool({any}) ; any({list})
        all(v {order} {int} for v in {list}) ; isinstance({any}, (int, str)) ; isinstance({any}, list | None)
        {str}.startswith({str}) ; ({dict}.keys() == {dict}.keys()) ; ({any} {order} {any})
        """,
    "any": "{int} ; {float} ; {str} ; {list} ; {dict} ; {bool} ; ({any}, {any}) ; tuple({list}) ; sorted({set})",
}
_STATEMENTS = [
    *"""n = {int} ; m += {int} ; n, m = m, {int} ; n, *other = {list} ; text = {str} ; items = {list} ; other = items
    items += {list} ; items *= {index} ; items[{index}] = {int} ; items[{index}:] = {list} ; del items[{index}]
    items.insert({index}, {int}) ; items.remove({int}) ; items.sort() ; other.extend({list}) ; table[{key}] = {int}
    table[{key}] += 1 ; del table[{key}] ; table |= {dict} ; table.update({dict}) ; trace.append({any})
    trace.append({any}) ; box.value += {int} ; step({int}) ; assert {bool}""".replace("\n    ", " ; ").split(" ; "),
    "{block}\n{block}",
    "{block}\n{block}\n{block}",
    "if {bool}:\n    {block}",
    "if {bool}:\n    {block}\nelif {bool}:\n    {block}\nelse:\n    {block}",
    "if {bool}:\n    raise {error}",
    "if {bool}:\n    return {any}, trace",
    "for n in {list}[:3]:\n    {block}",
    "for n in {list}[:3]:\n    if {bool}:\n        continue\n    {block}",
    "for m in range(3):\n    {block}\n    if {bool}:\n        break\nelse:\n    {block}",
    "for m in counted({list}[:3]):\n    {block}",
    "while box.fuel > 0 and {bool}:\n    box.fuel -= 1\n    {block}",
    "try:\n    {block}\nexcept {error} as error:\n    trace.append(type(error).__name__)\nelse:\n    {block}",
    "try:\n    {block}\nexcept ({error}, {error}):\n    {block}\nfinally:\n    {block}",
    "try:\n    {block}\nfinally:\n    {block}",
    "with Guard(trace, {error}):\n    {block}",
    "match {any}:\n    case [0, *_] | int(1):\n        {block}\n    case {'a': int(n)} if {bool}:\n        {block}",
    "match {any}:\n    case str() | None:\n        {block}\n    case (_, _):\n        {block}",
]
_UNSEEN = {"bool": ["unseen.X", "unseen.Y"] * 2, "int": ["unseen.NUMBER"], "list": ["list(unseen.ITEMS)"]}

_PROGRAM = """\
import unseen

class Box:
    value = 1
    fuel = 4

class Guard:
    def __init__(self, trace, swallowed):
        self.trace, self.swallowed = trace, swallowed
    def __enter__(self):
        self.trace.append('in')
    def __exit__(self, kind, error, traceback):
        self.trace.append('out')
        return isinstance(error, self.swallowed)

def main():
    n, m, text, items, other, table, box, trace = 2, 5, 'a', [4, 0, 6], [1], {'a': 3}, Box(), []
    def step(by):
        nonlocal m
        m += by
        return m
    def counted(source):
        for each in list(source):
            trace.append('next')
            yield each
    BODY
    return n, m, text, items, other, table, box.value, trace
"""


def _filled(draw, form, depth, has_unseen):
    def replace(match):
        kind = match[2]
        leaves = _LEAVES[kind] + _UNSEEN.get(kind, []) * has_unseen
        forms = _STATEMENTS if kind == "block" else re.split(r" ; |\n +", _FORMS.get(kind, "").strip())
        goes_deeper = forms != [""] and draw(st.sampled_from(range(4))) > 3 - depth
        text = _filled(draw, draw(st.sampled_from(forms if goes_deeper else leaves)), depth - 1, has_unseen)
        return textwrap.indent(text, match[1] or "")

    return _FIELD.sub(lambda match: replace(match) if match[2] in _LEAVES else match[0], form)


@st.composite
def expressions(draw):
    return _PROGRAM.replace("BODY", "return " + _filled(draw, "{any}", 5, has_unseen=False))


@st.composite
def sequential_programs(draw, has_unseen):
    return _PROGRAM.replace("    BODY", _filled(draw, "    {block}\n" * 3, 4, has_unseen))
