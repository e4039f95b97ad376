"""Starts one role of a host, whose name is the first argument.

Each run is a new process, and compiling or importing the role's modules would take longer than
most samples do. So `pack.py` has compiled them into one file.
"""

import marshal
import sys

with open(f"{sys.path[0]}/{sys.argv[1]}.code", "rb") as file:
    modules = marshal.loads(file.read())
for name, code in modules:
    module = sys.modules[name] = type(sys)(name)
    exec(code, vars(module))
module.main()
