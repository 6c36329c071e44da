// Rule: pointers taken before a rare escape follow the block: those to its fields, those that it
// holds to itself, and those held in other blocks.
// Aims at: rare-escape
import harness;
import ldc.intrinsics : llvm_expect;

struct Buffer { int[4] cells; int* cursor; }
struct View { int[] cells; }

__gshared Buffer* kept;

pragma(inline, false) void write(int* cell, int value) { *cell = value; }
pragma(inline, false) void write(View* view, int value) { view.cells[0] = value; }

pragma(inline, false) void subject(int key)
{
    auto buffer = new Buffer;
    auto cell = &buffer.cells[key % 2];
    auto view = new View(buffer.cells[2 .. 3]);
    buffer.cursor = &buffer.cells[3];
    if (llvm_expect(key == 7, false))
        kept = buffer;
    write(cell, 5);
    write(view, 6);
    write(buffer.cursor, 7);
}

pragma(inline, false) int control(int key)
{
    auto buffer = new Buffer;
    write(&buffer.cells[1], key);
    if (llvm_expect(key == 7, false))
        kept = buffer;
    return buffer.cells[1];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (key; 0 .. 9 * one)
        subject(key);
    recycleHeap();
    expect("through a field's address", kept.cells[1], 5);
    expect("through another block", kept.cells[2], 6);
    expect("through itself", kept.cells[3], 7);
    expect("points into itself", kept.cursor is &kept.cells[3], true);
    expect("control", control(7 * one), 7);
    return verdict();
}
