// An input of f32, f64 or i32.
#if $aligned
BUFFER($typex4, $name_data, $binding);

$typex4 $name_four(uint i) { return $name_data[i / 4]; }

// Compilers index a vector by a dot product, which would spread a neighbour's NaN.
$type $name_one(uint i) {
  $typex4 run = $name_four(i);
  return i % 4 < 2 ? (i % 2 == 0 ? run.x : run.y) : (i % 2 == 0 ? run.z : run.w);
}
#else
BUFFER($type, $name_data, $binding);

$type $name_one(uint i) { return $name_data[i]; }
#endif
