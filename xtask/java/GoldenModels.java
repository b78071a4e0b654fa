// #if 0.7.2..
final class GoldenModels { static void write(Fixtures f) {} }
// #end
