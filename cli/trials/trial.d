// For `drtopt doctor`: one block that the plugin must promote, and that LDC alone does not.
struct Box { long side; }

pragma(inline, false) long area(const Box* box) { return box.side * box.side; }

int main(string[] args) { return cast(int) area(new Box(args.length)); }
