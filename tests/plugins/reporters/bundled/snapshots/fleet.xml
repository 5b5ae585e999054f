<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="acceptance" tests="5" failures="3" errors="1">
  <testsuite name="acceptance" tests="5" failures="3" errors="1" skipped="0">
    <testcase classname="nodes" name="node01"></testcase>
    <testcase classname="nodes" name="node02"><failure type="slow" message="cuda:1 slow">cuda:1, GPU-21, 0000:3b:00.0, Example A
- slow in gemm[k=8192,m=8192,n=8192]/cuda:1/cublas: It gives 41.0 TFLOP/s, and the median is 51.3.
- slow in launch/cuda:1/portable: It is just over 10% below the median.
</failure></testcase>
    <testcase classname="nodes" name="node03"><failure type="failed" message="cuda:0 failed">cuda:0, GPU-30, 0000:1b:00.0, Example A
- failed in bandwidth[n=1024]/cuda:0/portable: Its answer was wrong: c[7] is off.
- differs: Its driver is 570.10, and most have 580.65.
</failure></testcase>
    <testcase classname="nodes" name="node04"><failure type="differs" message="It has 1 Example B, and most have 2 Example A.">- differs: It has 1 Example B, and most have 2 Example A.
</failure></testcase>
    <testcase classname="nodes" name="node10"><error type="missing" message="It left no run.">- missing: It left no run.
</error></testcase>
    <system-out>acceptance on 5 nodes, with a tolerance of 10% and the baseline last-month
Failed: 1 ok, 1 slow, 1 differs, 1 failed, 1 missing.
not ok: node[02-04,10]
</system-out>
    <system-err>There is only 1 Example B, too few for a median.
</system-err>
  </testsuite>
</testsuites>
