"""Print the interpreter's name and version, then the conditions of the grammar that it meets."""
import importlib.util
import sys

print(sys.implementation.name, "{}.{}.{}".format(*sys.version_info))
traits = {
    "usable": sys.implementation.name == "cpython" and sys.version_info >= (3, 11),
    "py312": sys.version_info >= (3, 12),
    "py315": sys.version_info >= (3, 15),
    "testcapi": importlib.util.find_spec("_testcapi"),
    "threads": "t" in sys.abiflags,
}
print(*[name for name in traits if traits[name]], end="")
