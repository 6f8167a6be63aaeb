"""pickletools.dis without the statements that build its listing, which take most of its time.

It is made from the interpreter's own source, so each check and line number is the original's.
"""
from __future__ import annotations

import ast
import itertools
import pickletools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The variables that are only printed, in any version.
LISTING = {"line", "maxproto", "annocol", "visible_len", "doc",
           "attr", "opcode_color", "opcode_reset", "arg_color", "arg_text"}


def is_listing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(ast.unparse(target) in LISTING for target in statement.targets)
    if isinstance(statement, ast.AugAssign):
        return ast.unparse(statement.target) in LISTING
    if isinstance(statement, ast.If):
        return not statement.body and not statement.orelse
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("print(")


def pruned(block: list[ast.stmt]) -> list[ast.stmt]:
    kept = []
    for statement in block:
        if isinstance(statement, (ast.For, ast.If)):
            statement.body, statement.orelse = pruned(statement.body), pruned(statement.orelse)
        if not is_listing(statement):
            kept.append(statement)
        elif "repr(arg)" in ast.unparse(statement):  # which refuses a long integer
            kept += parse_at(statement.lineno, "type(arg) is int and repr(arg)").body
        if isinstance(statement, (ast.For, ast.If)) and not statement.body:
            statement.body = parse_at(statement.lineno, "pass").body
    return kept


def parse_at(line: int, source: str) -> ast.Module:
    return ast.parse("\n" * (line - 1) + source)


def make_dis() -> Any:
    """Raises an error if this version's source is missing, or uses its listing for more."""
    code = pickletools.dis.__code__
    with open(code.co_filename, encoding="utf-8") as file:
        heading, *rest = list(file)[code.co_firstlineno - 1:]
    body = itertools.takewhile(lambda line: line[0].isspace(), rest)
    tree = parse_at(code.co_firstlineno, heading + "".join(body))
    function: Any = tree.body[0]
    function.body = pruned(function.body)
    made: dict[str, Any] = {}
    exec(compile(tree, code.co_filename, "exec"), vars(pickletools), made)
    if LISTING & set(made["dis"].__code__.co_names):
        raise NameError("dis() reads its listing")
    return made["dis"]


try:
    dis = make_dis()
except Exception:
    dis = pickletools.dis
