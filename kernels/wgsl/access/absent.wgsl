// An input that this problem does not have.
fn $name_at(i: u32) -> Real { return 0; }
fn $name_get(i: u32, count: u32) -> Quad { return Quad(); }
