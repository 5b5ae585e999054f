// Four elements from `i` on as they are stored, with zeros after the first `count`. What lies there
// may be padding that holds NaN, so it is selected away, never multiplied away. Direct3D need not
// check bounds, so an empty run reads the tensor's start.
$typex4 $name_stored(uint i, uint count) {
  uint first = count > 0 ? i : 0;
#if $aligned
  $typex4 run = $name_four(first);
#else
  uint last = first + max(count, 1u) - 1;
  $typex4 run = $typex4($name_one(first), $name_one(min(first + 1, last)),
                        $name_one(min(first + 2, last)), $name_one(min(first + 3, last)));
#endif
  $typex4 zeros = $typex4(0, 0, 0, 0);
  return FIRST_OF($typex4, count, run, zeros);
}

Quad $name_get(uint i, uint count) {
  $typex4 run = $name_stored(i, count);
  return Quad(widen_$type(run.x), widen_$type(run.y), widen_$type(run.z), widen_$type(run.w));
}

Real $name_at(uint i) { return widen_$type($name_one(i)); }
