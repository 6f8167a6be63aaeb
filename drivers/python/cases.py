"""quarrel's driver for the pickler's cases: runs each as the main module.

The argument is the token that ends each reply. A request is a line with two sizes, then the case's
helpers and its body. Helpers recur, so each is compiled only once.
"""
import copyreg
import functools
import gc
import pickle  # noqa: F401 (it registers reducers, which no case may lose)
import resource
import sys
import types
import warnings

REGISTRIES = [vars(copyreg)[name] for name in (
    "dispatch_table", "_extension_registry", "_inverted_registry", "_extension_cache")]
HEADROOM = 256 << 20


@functools.lru_cache(4096)
def compiled(source: bytes) -> types.CodeType:
    code: types.CodeType = compile(source, "case.py", "exec")
    return code


def run(helpers: bytes, body: bytes) -> str:
    """Return the status letter of the reply."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        code = compile(body, "case.py", "exec")
    except (SyntaxError, ValueError):
        return "s"
    try:
        for helper in helpers.split(b"\n\n\n"):
            exec(compiled(helper), vars(module))
        exec(code, vars(module))
    except Exception as error:
        print(f"{type(error).__name__}: {ascii(str(error))[1:-1]}")
        return "t"
    return "c"


def forget_case(saved: list[dict[object, object]]) -> None:
    """Free all that the case made, so that the harm it did shows before its reply."""
    for name in [name for name in sys.modules if name.startswith(("odd", "__main__"))]:
        del sys.modules[name]
    for registry, entries in zip(REGISTRIES, saved):
        registry.clear()
        registry.update(entries)
    gc.collect()
    gc.freeze()


def limit_memory() -> None:
    """An unpickler that has lost its place takes text for a size, and would spend seconds on it."""
    with open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + HEADROOM
    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def main() -> None:
    limit_memory()
    warnings.simplefilter("ignore")
    sys.stderr = sys.stdout
    saved = [dict(registry) for registry in REGISTRIES]
    while header := sys.stdin.buffer.readline():
        status = run(*[sys.stdin.buffer.read(int(size)) for size in header.split()])
        forget_case(saved)
        print(sys.argv[1] + status, flush=True)


DRIVER = sys.modules["__main__"]  # keeps these globals alive
main()
