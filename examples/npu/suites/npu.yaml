description: Checks each npu card, and adds vectors on it
backends: ["npu"]
# tiles and firmware are facts that the backend declares.
require:
  "npu": {tiles: 4, firmware: {min: 2.1}}
preset: quick
benchmarks:
  - workload: vector_add
    params: {n: [64Ki, 1Mi]}
    # core_voltage is a reading that the sensors declare.
    expect: {core_voltage: {max: 0.9}}
