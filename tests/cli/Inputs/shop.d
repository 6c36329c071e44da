module shop;

struct Item { long price; }
struct Crate { long[30] prices; }

__gshared Item* lastItem;
__gshared Crate* lastCrate;

pragma(inline, false) void remember(Item* item) { lastItem = item; }
pragma(inline, false) long price(const Item* item) { return item.price; }

pragma(inline, false) void sell(long n) { remember(new Item(n)); } // </pre><script>alert(1)</script>
pragma(inline, false) void ship() { lastCrate = new Crate; }
pragma(inline, false) long quote(long n) { return price(new Item(n)); }

void main()
{
    foreach (i; 0 .. 10)
    {
        sell(quote(i));
        ship();
    }
}
