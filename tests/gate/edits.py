"""Edits to modules with known errors. Afterwards, exactly the lines that end in ``# new`` must fail.

Each is a module's text before and after; ``area(width: int, height: int)`` is imported into all of them.
"""

EDITS = {
    "wrapped_and_requoted": (
        "def f() -> int:\n    return area(1, 'a') + area(1, 'a')\n",
        'def f() -> int:\n    return (\n        area(1, "a")  # why\n        + area(\n 1,\n "a",\n)\n    )\n',
    ),
    "indented_into_a_block": (
        "def f(flag: bool) -> None:\n    area(2, 'a')\n",
        "def f(flag: bool) -> None:\n    if flag:\n        with open('x'):\n            area(2, 'a')\n",
    ),
    "one_liner_split": (
        "def f(flag: bool) -> None:\n    if flag: print(); area(3, 'a')\n",
        "def f(flag: bool) -> None:\n    if flag:\n        print()\n        area(3, 'a')\n",
    ),
    "variable_in_the_message_renamed": (
        "def f(size: int) -> None:\n    size.missing\n    print(unknown)\n",
        "def f(extent: int) -> None:\n    extent.missing\n    print(unknown)\n",
    ),
    "parameter_renamed": (
        "def f(limit: int = 'ten') -> None: ...\n",
        "def f(most: int = 'ten') -> None: ...\n",
    ),
    "callee_renamed": (
        "def old(x: int) -> None: ...\ndef f() -> None:\n    old('a')\n",
        "def fresh(x: int) -> None: ...\ndef f() -> None:\n    fresh('a')\n",
    ),
    "class_renamed": (
        "class Old:\n    def f(self) -> int:\n        return self.missing\n",
        "class Fresh:\n    def f(self) -> int:\n        return self.missing\n",
    ),
    "recursive_function_renamed": (
        "def walk(depth: int) -> int:\n    return walk('deep')\n",
        "def climb(depth: int) -> int:\n    return climb('deep')\n",
    ),
    "function_renamed_beside_its_namesakes": (
        "import math\ndef floor() -> None:\n    floor = math.floor('a')\n",
        "import math\ndef lower() -> None:\n    floor = math.floor('a')\n",
    ),
    "function_with_a_wrong_header_renamed": (
        "def first(step: int = 'one') -> None: ...\n",
        "def second(step: int = 'one') -> None: ...\n",
    ),
    "type_in_the_message_changed": (
        "def f(side: str) -> None:\n    area(4, side)\n",
        "def f(side: bytes) -> None:\n    area(4, side)  # new\n",
    ),
    "line_in_the_message_shifted": (
        "class Twice: ...\nclass Twice: ...\narea(0)\n",
        "\n\n\nclass Twice: ...\nclass Twice: ...\narea(0)\n",
    ),
    "imports_sorted_and_merged": (
        "from os import sep\nfrom os import missing\n",
        "from os import (\n    getcwd,\n    missing,\n    sep,\n)\n",
    ),
    "docstring_and_decorator_added": (
        "def f(step: int = b'') -> None: ...\n",
        "import functools\n@functools.cache\ndef f(step: int = b'') -> None:\n    'Text.'\n",
    ),
    "clauses_edited_around": (
        "def f(x: int) -> None:\n    if x: pass\n    elif area(5, 'a'): pass\n",
        "def f(x: int) -> None:\n    if x > 1: print()\n    elif area(5, 'a'): print()\n    else: pass\n",
    ),
    "neighbouring_argument_edited": (
        "def f() -> None:\n    print(area(11, 'a'), end='')\n",
        "def f() -> None:\n    print('area', area(12, 'a'), end='!')\n",
    ),
    "neighbouring_item_inserted": (
        "sizes: list[int] = [\n    1,\n    area(1, 'b'),\n]\n",
        "sizes: list[int] = [\n    1,\n    2,\n    area(1, 'b'),\n]\n",
    ),
    "neighbouring_parameter_added": (
        "def f(a: int = 'x') -> None: ...\n",
        "def f(b: str, a: int = 'x', *, c: int = 0) -> None: ...\n",
    ),
    "argument_of_a_short_call_edited": ("area(13)\n", "area(14)\n"),
    "union_reordered": (
        "def f(a: list[int | str] | bytes) -> None:\n    area(15, a)\n",
        "def f(a: bytes | list[str | int]) -> None:\n    area(15, a)\n",
    ),
    "class_of_an_argument_renamed": (
        "class Crate: ...\ndef f(a: Crate) -> None:\n    area(16, a)\n",
        "class Carton: ...\ndef f(a: Carton) -> None:\n    area(16, a)\n",
    ),
    "class_of_an_argument_exchanged": (
        "class Cup: ...\nclass Mug: ...\ndef f(a: Cup) -> None:\n    area(17, a)\n",
        "class Cup: ...\nclass Mug: ...\ndef f(a: Mug) -> None:\n    area(17, a)  # new\n",
    ),
    "wrong_argument_replaced": (
        "def f(a: str) -> None:\n    area(18, a)\n",
        "def f(a: str) -> None:\n    area(18, str())  # new\n",
    ),
    "wrong_argument_gains_an_operand": (
        "def f(a: str) -> None:\n    area(19, a)\n",
        "def f(a: str) -> None:\n    area(19, a + 'b')\n",
    ),
    "wrong_result_wrapped": (
        "def f(a: str) -> int:\n    return a\n",
        "def f(a: str) -> int:\n    return repr(a).strip()\n",
    ),
    "call_wrapped_and_assigned": (
        "def f(a: str | None) -> None:\n    a.split()\n    area(20)\n    area(20, 'a')\n",
        "def f(a: str | None) -> None:\n    b = set(a.split())\n    print(area(20), [area(20, 'a') + 1])\n",
    ),
    "wrong_operation_gains_operands": (
        "def f(a: int, b: str) -> None:\n    print(a + b)\n",
        "def f(a: int, b: str) -> None:\n    print(repr(a + b + 1))\n",
    ),
    "another_left_operand": (
        "def f(a: int, c: int, b: str) -> None:\n    print(a + b)\n",
        "def f(a: int, c: int, b: str) -> None:\n    print(c + b)  # new\n",
    ),
    "another_target": (
        "def f(a: int, b: int) -> None:\n    a = 'x'\n",
        "def f(a: int, b: int) -> None:\n    b = 'x'  # new\n",
    ),
    "two_other_variables": (
        "def f(a: str, b: str, c: str, d: str) -> None:\n    area(21, a + b)\n",
        "def f(a: str, b: str, c: str, d: str) -> None:\n    area(21, c + d)  # new\n",
    ),
    "a_local_in_place_of_a_global": (
        "WIDE: str = input()\ndef f(a: str) -> None:\n    area(22, WIDE)\n",
        "WIDE: str = input()\ndef f(a: str) -> None:\n    area(22, a)  # new\n",
    ),
    "variable_that_hid_a_builtin_renamed": (
        "def f(id: str) -> None:\n    area(23, id)\n",
        "def f(key: str) -> None:\n    area(23, key)\n",
    ),
    "attribute_renamed": (
        "class A:\n    old: str\n    def f(self) -> None:\n        area(24, self.old)\n",
        "class A:\n    fresh: str\n    def f(self) -> None:\n        area(24, self.fresh)\n",
    ),
    "another_attribute": (
        "class A:\n    a: str\n    b: str\n    def f(self) -> None:\n        area(25, self.a)\n",
        "class A:\n    a: str\n    b: str\n    def f(self) -> None:\n        area(25, self.b)  # new\n",
    ),
    "another_function_of_a_library": (
        "from os import getcwd\ndef f() -> None:\n    area(26, getcwd())\n",
        "from os import getlogin\ndef f() -> None:\n    area(26, getlogin())  # new\n",
    ),
    "method_of_a_deleted_class_lends_nothing": (
        "class A:\n    def get(self) -> str:\n        return None\n"
        "class B:\n    def get(self) -> str:\n        return repr(self)\n",
        "class B:\n    def get(self) -> str:\n        if self:\n            return None  # new\n"
        "        return repr(self)\n",
    ),
    "renamed_and_wrapped_in_a_renamed_function": (
        "def f(rows: list[int], label: str) -> int:\n    total = sum(rows) * 2\n"
        "    print('total', total, len(rows), sep=':')\n    return area(total, label)\n",
        "def g(rows: list[int], title: str) -> int:\n    total = sum(rows) * 2\n"
        "    print('total', total, len(rows), sep=':')\n    return abs(area(total, title))\n",
    ),
    "arguments_of_a_wrong_result_edited": (
        "def f() -> None:\n    size: str = area(28, 1)\n",
        "def f() -> None:\n    size: str = area(28, height=2)\n",
    ),
    "lines_joined": ("print(\n    len(27),\n    len(27),\n)\n", "print(len(27), len(27))\n"),
    "same_message_on_another_line_of_the_statement": (
        "def f(a: int, b: str) -> None:\n    print(\n        a.upper,\n        b.upper,\n    )\n",
        "def f(a: int, b: int) -> None:\n    print(\n        a.upper,\n        b.upper,  # new\n    )\n",
    ),
    "copied_to_another_function": (
        "def f() -> None:\n    area(6, 'a')\n",
        "def e() -> None:\n    area(6, 'a')  # new\ndef f() -> None:\n    area(6, 'a')\n",
    ),
    "copied_below_itself": (
        "def f() -> None:\n    area(7, 'a')\n",
        "def f() -> None:\n    area(7, 'a')\n    area(7, 'a')  # new\n",
    ),
    "alike_but_for_a_name_above": (
        "def f(a: str, b: str) -> None:\n    area(8, b)\n",
        "def f(a: str, b: str) -> None:\n    area(8, a)  # new\n    area(8, b)\n",
    ),
    "moved_out_of_a_function_that_stays": (
        "def f() -> None:\n    area(9, 'a')\n",
        "def f() -> None: ...\ndef g() -> None:\n    area(9, 'a')  # new\n",
    ),
    "function_replaced_by_a_likeness": (
        "def f(a: str) -> None:\n    area(10, a)\n",
        "def g(b: str) -> None:\n    area(10, b)  # new\n",
    ),
    "another_missing_attribute": (
        "def f(size: int) -> None:\n    print(size.first)\n",
        "def f(size: int) -> None:\n    print(size.second)  # new\n",
    ),
    "another_missing_name": (
        "def f() -> None:\n    print(first)\n",
        "def f() -> None:\n    print(second)  # new\n",
    ),
    "another_missing_import": (
        "from sys import lost\n",
        "from sys import lost, vanished  # new\n",
    ),
    "another_callee": (
        "def a(x: int) -> None: ...\ndef b(x: int) -> None: ...\ndef f() -> None:\n    a('')\n",
        "def a(x: int) -> None: ...\ndef b(x: int) -> None: ...\ndef f() -> None:\n    b('')  # new\n",
    ),
    "second_error_in_a_known_statement": (
        "def f(a: int, b: str) -> None:\n    area(\n        a,\n        b,\n    )\n",
        "def f(a: str, b: str) -> None:\n    area(\n        a,  # new\n        b,\n    )\n",
    ),
}
