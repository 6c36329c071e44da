"""Prints IR in which a block is passed through many functions: `call_graph.py SHAPE COUNT END`.

SHAPE is `chain` or `cycle`. The last function passes the block to END, which is `borrow` or `keep`.
"""

import sys


def main() -> None:
    shape, count, end = sys.argv[1], int(sys.argv[2]), sys.argv[3]
    print("declare ptr @_d_allocmemory(i64)")
    print("declare void @borrow(ptr nocapture) nocallback\ndeclare void @keep(ptr) nocallback")
    print("define void @root() {\n%p = call ptr @_d_allocmemory(i64 16)\ncall void @f0(ptr %p)\nret void\n}")
    for number in range(count):
        last = {"chain": [end], "cycle": [end, "f0"]}[shape]
        callees = [f"f{number + 1}"] if number + 1 < count else last
        calls = "".join(f"call void @{callee}(ptr %p)\n" for callee in callees)
        print(f"define weak_odr void @f{number}(ptr %p) {{\n{calls}ret void\n}}")


if __name__ == "__main__":
    main()
