/* SPDX-License-Identifier: GPL-2.0-only */
/* The C library's own functions, under the names that --wrap gives them. */
#ifndef L2STAT_FAKE_KERNEL_H
#define L2STAT_FAKE_KERNEL_H

#include <glob.h>
#include <stdio.h>
#include <sys/types.h>

FILE *__real_fopen(const char *path, const char *mode);
int __real_glob(const char *pattern, int flags, void *on_error, glob_t *found);
int __real_mkdir(const char *path, mode_t mode);
ssize_t __real_read(int fd, void *buf, size_t size);
int __real_ioctl(int fd, unsigned long request, void *arg);
void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __real_close(int fd);

#endif /* L2STAT_FAKE_KERNEL_H */
