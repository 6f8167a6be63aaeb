"""An adapter for the loader behind torch.load(weights_only=True).

Its lists of allowed globals are replaced by stand-ins, so nothing of PyTorch's is called.
"""
import io
from typing import Any

import torch  # type: ignore
from quarrel_adapter import StandIns, serve_loader
from torch import _weights_only_unpickler as weights_only

OPCODES = """GLOBAL NEWOBJ REDUCE BUILD APPEND APPENDS SETITEM SETITEMS MARK TUPLE TUPLE1 TUPLE2
    TUPLE3 NONE NEWFALSE NEWTRUE EMPTY_TUPLE EMPTY_LIST EMPTY_DICT EMPTY_SET BININT BININT1 BININT2
    BINFLOAT BINUNICODE SHORT_BINSTRING BINPERSID BINGET LONG_BINGET BINPUT LONG_BINPUT LONG1 PROTO
    STOP""".split()
read_global = weights_only._read_global_instruction


def load(file: io.BytesIO, stand_ins: StandIns) -> object:
    allowed = {}

    def allow_global(readline: Any) -> tuple[str, str]:
        module, name = read_global(readline)
        allowed[f"{module}.{name}"] = stand_ins.find_class(module, name)
        return module, name

    weights_only._read_global_instruction = allow_global
    weights_only._get_user_allowed_globals = lambda: allowed
    unpickler = weights_only.Unpickler(file, encoding=stand_ins.keywords.get("encoding", "ASCII"))
    unpickler.persistent_load = stand_ins.persistent_load
    return unpickler.load()


weights_only._get_allowed_globals = dict
weights_only.NAME_MAPPING = weights_only.IMPORT_MAPPING = {}  # find_class sees Python 2's names too
serve_loader("torch", load, restricted=True, version=torch.__version__, opcodes=OPCODES)
