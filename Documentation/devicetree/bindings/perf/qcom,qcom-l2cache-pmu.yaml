# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/qcom,qcom-l2cache-pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Qualcomm Kryo (MSM8996) L2 cache PMU

maintainers:
  - The l2cache-pmu maintainers <maintainers@l2cache-pmu.invalid>

description:
  Each cluster has a PMU that its own cores reach through system registers, so
  the node has no address. The properties are those of Qualcomm's own trees.

properties:
  compatible:
    const: qcom,qcom-l2cache-pmu

  interrupts:
    description: The overflow interrupt of each cluster.
    minItems: 1
    maxItems: 2

  qcom,cpu-affinity:
    description:
      The logical number of each cluster's first CPU, in the order of the
      interrupts.
    $ref: /schemas/types.yaml#/definitions/uint32-array
    minItems: 1
    maxItems: 2

required:
  - compatible
  - interrupts
  - qcom,cpu-affinity

additionalProperties: false

examples:
  - |
    l2-pmu {
        compatible = "qcom,qcom-l2cache-pmu";
        interrupts = <0 0 1>, <0 8 1>;
        qcom,cpu-affinity = <0>, <2>;
    };
