// An input that this problem does not have.
Real $name_at(uint i) { return 0; }
Quad $name_get(uint i, uint count) { return splat(0); }
