struct Box { long side; }

pragma(inline, false) long area(const Box* box) { return box.side * box.side; }
pragma(inline, false) Box* square(long side) { return new Box(side); }

bool isGap(dchar character)
{
    import std.ascii : isWhite;

    return isWhite(character);
}
