// Results that another module's Appender builds.
module words;
import std.array : split;

pragma(inline, false) string[] fields(string line) { return line.split(","); }
