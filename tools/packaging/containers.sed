# SPDX-License-Identifier: GPL-2.0-only
# Makes l2stat-containers.service from l2stat.service, so that both have the same restrictions.
s|of each cluster|of each cgroup|
s|/etc/default/l2stat|&-containers|
s|^RuntimeDirectory=.*|&-containers|
s|--prometheus -o [^ ]*|top --by cgroup --prometheus -o /run/l2stat-containers/containers.prom|
