# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/qcom,l2cache-pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Qualcomm SM6115 family L2 cache counters

maintainers:
  - The l2cache-pmu maintainers <maintainers@l2cache-pmu.invalid>

description:
  Each cluster has fixed-function counters in a page that it shares with other
  blocks, such as the APCS mailbox. The properties are those of Qualcomm's own
  trees.

properties:
  compatible:
    const: qcom,l2cache-pmu

  "#address-cells":
    enum: [1, 2]

  "#size-cells":
    enum: [1, 2]

  ranges: true

patternProperties:
  "^cluster[0-9]*@[0-9a-f]+$":
    type: object
    additionalProperties: false

    properties:
      reg:
        maxItems: 1

      interrupts:
        maxItems: 1

      cluster-id:
        description: Aff1 of its CPUs' MPIDR, or Aff2 if MPIDR.MT is set.
        $ref: /schemas/types.yaml#/definitions/uint32
        maximum: 255

    required:
      - reg
      - interrupts
      - cluster-id

required:
  - compatible
  - "#address-cells"
  - "#size-cells"
  - ranges

additionalProperties: false

examples:
  - |
    l2cache-pmu {
        compatible = "qcom,l2cache-pmu";
        #address-cells = <1>;
        #size-cells = <1>;
        ranges;

        cluster@f111000 {
            reg = <0x0f111000 0x1000>;
            interrupts = <0 57 4>;
            cluster-id = <0>;
        };
    };
