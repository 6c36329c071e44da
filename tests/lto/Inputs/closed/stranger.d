// A `Reader` from outside the link. It keeps its argument, and tells the first element when it is given none.
import readers;

class Stranger : Reader
{
    const(long)[] last;
    long read(const(long)[] values)
    {
        if (values is null)
            return last[0];
        last = values;
        return values[3 % $];
    }
}

extern (C) export Reader makeStranger()
{
    __gshared stranger = new Stranger;
    return stranger;
}
