// Nothing, so that what is timed is the launch.
@compute @workgroup_size(1)
fn main() {}
