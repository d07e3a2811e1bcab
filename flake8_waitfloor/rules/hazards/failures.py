"""Tells the failures after which a server may have acted from those after which it cannot have."""

import ast
import re
from collections.abc import Sequence

from flake8_waitfloor.rules.hazards.definitions import Definitions
from flake8_waitfloor.rules.hazards.outline import Function, keyword, last_name, own_nodes

# requests.ConnectionError is not here: it also covers a connection that drops while the reply is awaited.
_BEFORE_DELIVERY = re.compile(
    r"Connect(?:Error|Timeout|TimeoutError)|ConnectionTimeoutError|NewConnectionError|ConnectionRefusedError"
    r"|ClientConnector\w*|PoolTimeout|gaierror|NameResolutionError|ProxyError|TooManyRequests\w*"
)
_AFTER_DELIVERY = re.compile(
    r"(?:Base)?Exception|(?:OS|IO|URL|Client|MaxRetry|Read|Write|ChunkedEncoding)Error|timeout|error|IncompleteRead"
    r"|\w*(?:Timeout|Connection|Transport|Request|HTTP|Protocol|Network|Server|Response|Disconnected|BrokenPipe)\w*"
)
_STATUS = frozenset({"status_code", "status", "code", "ok", "is_success", "is_error", "is_server_error"})
_NAMED_STATUSES = {"TOO_MANY_REQUESTS": 429, "UNAUTHORIZED": 401, "FORBIDDEN": 403}
_ATTEMPTS = ("attempts", "max_tries", "tries", "max_attempts", "stop_max_attempt_number")
# In the samples that a status test is tried with, these stand for "the server failed while acting".
_SERVER_ERRORS = (500, 502, 503, 504)


class Failures:
    def __init__(self, definitions: Definitions, calls: Sequence[ast.Call] = ()) -> None:
        self._definitions = definitions
        self._outline = definitions.outline
        self._calls = calls

    def is_after_delivery(self, handler: ast.ExceptHandler) -> bool:
        return handler.type is None or any(map(self._follows_delivery, self._classes(handler.type)))

    def _classes(self, value: ast.AST) -> list[str]:
        nodes = self._definitions.sources(value, self._calls)
        names = (self._outline.canonical(node).rpartition(".")[2] for node in nodes)
        return [
            name for name in names if (name[:1].isupper() and not name.isupper()) or name in {"timeout", "gaierror"}
        ]

    def _follows_delivery(self, name: str) -> bool:
        if name not in self._outline.classes:
            return bool(_AFTER_DELIVERY.fullmatch(name)) and not _BEFORE_DELIVERY.fullmatch(name)
        # The file's own class means whatever it is raised for.
        raises = (node for node in self._outline.parents if isinstance(node, ast.Raise))
        ours = (node for node in raises if name in self._outline.lineage(last_name(node.exc)))
        return any(self._is_reached_on_failure(node, skip=name) for node in ours)

    def _is_reached_on_failure(self, node: ast.AST, skip: str = "") -> bool:
        """Tell whether a statement is in the handler of such a failure, or in the branch for a server error."""
        for parent in self._outline.ancestors(node):
            if isinstance(parent, ast.If) and (outcomes := self._on_server_error(parent.test)):
                return self._outline.is_within(node, parent.body) in outcomes
            if isinstance(parent, ast.ExceptHandler):
                caught = self._classes(parent.type) if parent.type else ["Exception"]
                own = self._outline.classes if skip else ()
                return any(self._follows_delivery(name) for name in caught if name not in own)
        return False

    def _handlers(self, call: ast.Call, limit: ast.AST | None) -> list[ast.ExceptHandler]:
        """List the handlers around a call, innermost first, up to a loop or the function."""
        handlers = []
        for parent in self._outline.ancestors(call):
            if parent is limit or isinstance(parent, Function):
                break
            if isinstance(parent, ast.Try) and self._outline.is_within(call, parent.body):
                handlers += parent.handlers
        return handlers

    def is_swallowed(self, call: ast.Call) -> bool:
        """Tell whether the call's own function keeps every failure from its callers."""
        for handler in self._handlers(call, None):
            if any(isinstance(node, ast.Raise) for node in own_nodes(handler.body)):
                return False
            caught = self._classes(handler.type) if handler.type else ["Exception"]
            if not {"Exception", "BaseException", "RequestException", "HTTPError", "ClientError"}.isdisjoint(caught):
                return True
        return False

    def leads_to_next_pass(self, call: ast.Call, loop: ast.For | ast.AsyncFor | ast.While) -> bool:
        if any(self.is_after_delivery(each) and self._goes_on(each.body) for each in self._handlers(call, loop)):
            return True
        around = (each for each in self._outline.ancestors(call) if isinstance(each, ast.With))
        for item in (item for block in around if self._outline.is_within(block, loop.body) for item in block.items):
            if last_name(item.context_expr) == "suppress" and any(map(self._follows_delivery, self._classes(item))):
                return True
        tests = (node.test for node in own_nodes([loop]) if isinstance(node, ast.If | ast.While))
        if not any(map(self._on_server_error, tests)):
            return False
        stays = not isinstance(loop, ast.While) or self._on_server_error(loop.test) != {False}
        return stays and self._goes_on(loop.body)

    def leads_to(self, call: ast.Call, node: ast.expr) -> bool:
        """Tell whether a failure of the call leads to a later node of the same function."""
        return node.lineno > call.lineno and self._is_reached_on_failure(node)

    def _goes_on(self, body: Sequence[ast.stmt]) -> bool:
        return bool(self._endings(body) & {"next", "continue"})

    def _endings(self, body: Sequence[ast.stmt]) -> set[str]:
        """List how a block can end when the reply is a server error."""
        endings = {"next"}
        for node in body:
            if "next" in endings:
                endings = (endings - {"next"}) | self._ending(node)
        return endings

    def _ending(self, node: ast.stmt) -> set[str]:
        match node:
            case ast.Continue():
                return {"continue"}
            case ast.Return() | ast.Raise() | ast.Break():
                return {"stop"}
            case ast.Expr(ast.Call() as call) if last_name(call) in {"raise_for_status", "exit"}:
                return {"stop"}
            case ast.If(test, body, orelse):
                outcomes = self._on_server_error(test) or {True, False}
                return set().union(*(self._endings(body if truth else orelse) for truth in outcomes))
            case ast.With(_, body) | ast.AsyncWith(_, body):
                return self._endings(body)
            case ast.Try(body, _, orelse):
                return self._endings([*body, *orelse])
        return {"next"}

    def _on_server_error(self, test: ast.expr) -> set[bool]:
        """Return what a test of the status can be after a server error, or nothing if it is about something else."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return {not truth for truth in self._on_server_error(operand)}
            case ast.BoolOp(operator, values):
                parts, decisive = [self._on_server_error(value) for value in values], isinstance(operator, ast.Or)
                return {decisive} if {decisive} in parts else {True, False} if any(parts) else set()
            case ast.Attribute(_, name) if name in _STATUS and name.startswith(("ok", "is_")):
                return {name.endswith("error")}
            case ast.Compare(left, operators, rights) if not _STATUS.isdisjoint(map(last_name, (left, *rights))):
                return self._compare([left, *rights], operators)
        return set()

    def _compare(self, sides: Sequence[ast.expr], operators: Sequence[ast.cmpop]) -> set[bool]:
        outcomes = set()
        for status in _SERVER_ERRORS:
            values = [[status] if last_name(side) in _STATUS else self._statuses(side) for side in sides]
            if not all(values):
                return set()
            outcomes.add(all(_holds(*each) for each in zip(values, operators, values[1:], strict=False)))
        return outcomes

    def _statuses(self, value: ast.expr) -> list[int]:
        nodes = list(self._definitions.sources(value, self._calls))
        found = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, int)]
        if last_name(value) == "range" and len(found) == 2:
            return [status for status in range(100, 600) if min(found) <= status < max(found)]
        return found + [_NAMED_STATUSES[name] for name in map(last_name, nodes) if name in _NAMED_STATUSES]

    def policy_repeats(self, policy: ast.AST) -> bool:
        """Read the arguments of a retry library's decorator or object."""
        nodes = list(self._definitions.sources(policy))
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            limit = call.args[0] if last_name(call) == "stop_after_attempt" and call.args else keyword(call, *_ATTEMPTS)
            if self._definitions.constants(limit) == [1]:
                return False
        names = set(map(last_name, nodes))
        if names & {"retry_if_not_exception_type", "retry_unless_exception_type"}:
            return not any(map(self._follows_delivery, self._classes(policy)))
        roots = (each for call in nodes if isinstance(call, ast.Call) for each in (*call.args, *call.keywords))
        arguments = [each for each in roots if getattr(each, "arg", None) not in {"before_sleep", "after", "logger"}]
        if classes := [name for each in arguments for name in self._classes(each)]:
            return any(map(self._follows_delivery, classes))
        # With a predicate, only its tests of the status can be read.
        if names & {"retry_if_exception", "retry_if_result", "on_predicate"} or any(
            getattr(each, "arg", None) in {"on", "retry_on_exception", "retry_on_result"} for each in arguments
        ):
            predicates = filter(None, map(self._outline.target, nodes))
            inside = [*nodes, *(node for function in predicates for node in own_nodes(function.body))]
            return any(True in self._on_server_error(node) for node in inside if isinstance(node, ast.Compare))
        return True


def _holds(left: Sequence[int], operator: ast.cmpop, right: Sequence[int]) -> bool:
    if isinstance(operator, ast.Lt | ast.GtE):
        return (left[0] < right[0]) == isinstance(operator, ast.Lt)
    if isinstance(operator, ast.Gt | ast.LtE):
        return (left[0] > right[0]) == isinstance(operator, ast.Gt)
    return (left[0] in right) == isinstance(operator, ast.Eq | ast.In | ast.Is)
