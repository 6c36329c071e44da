import shapes : Box;

pragma(inline, false) long perimeter(const Box* box) { return 4 * box.side; }
pragma(inline, false) Box* doubled(long side) { return new Box(2 * side); }
