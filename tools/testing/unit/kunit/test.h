/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of KUnit's interface that our suites use. runner.c runs one suite. */
#ifndef UNIT_KUNIT_TEST_H
#define UNIT_KUNIT_TEST_H

#include <setjmp.h>

#define KUNIT_PARAM_DESC_SIZE	128
#define GFP_KERNEL		0

struct kunit {
	const void *param_value;
	void *priv;

	struct unit_block *blocks;
	unsigned long checks;
	bool failed;
	jmp_buf end;
};

struct kunit_case {
	const char *name;
	void (*run)(struct kunit *test);
	/* Returns parameter @i and describes it in @text, or NULL after the last. */
	const void *(*param)(size_t i, char *text);
};

struct kunit_suite {
	const char *name;
	int (*init)(struct kunit *test);
	struct kunit_case *test_cases;
};

extern const struct kunit_suite *const unit_suite;
#define kunit_test_suite(suite)	const struct kunit_suite *const unit_suite = &(suite)

#define KUNIT_CASE_PARAM(function, params) { .name = #function, .run = function, .param = params }
#define KUNIT_CASE(function)	KUNIT_CASE_PARAM(function, NULL)
/* Slow cases run like any other. */
#define KUNIT_CASE_PARAM_ATTR(function, params, ...) KUNIT_CASE_PARAM(function, params)

#define UNIT_PARAMS(name, array, description)					\
	static const void *name##_gen_params(size_t i, char *text)		\
	{									\
		return i < ARRAY_SIZE(array) ? ((description), (array) + i) : NULL;	\
	}
#define KUNIT_ARRAY_PARAM(name, array, describe) \
	UNIT_PARAMS(name, array, describe((array) + i, text))
#define KUNIT_ARRAY_PARAM_DESC(name, array, member) \
	UNIT_PARAMS(name, array, snprintf(text, KUNIT_PARAM_DESC_SIZE, "%s", (array)[i].member))

/* The memory is freed when the case ends. */
void *kunit_kcalloc(struct kunit *test, size_t n, size_t size, int flags);
#define kunit_kzalloc(test, size, flags) kunit_kcalloc(test, 1, size, flags)
#define kunit_info(test, ...)	printf("# " __VA_ARGS__)

void unit_fail(struct kunit *test, bool fatal, const char *file, int line, const char *claim,
	       u64 left, u64 right, const char *format, ...) __attribute__((format(printf, 8, 9)));

#define UNIT_CHECK(test, fatal, left, op, right, ...) do {				\
	const typeof(left) __l = (left);						\
	const typeof(right) __r = (right);						\
											\
	(test)->checks++;								\
	if (!(__l op __r))								\
		unit_fail(test, fatal, __FILE__, __LINE__, #left " " #op " " #right,	\
			  (u64)__l, (u64)__r, " " __VA_ARGS__);				\
} while (0)

#define KUNIT_EXPECT_EQ(test, a, b)		UNIT_CHECK(test, false, a, ==, b)
#define KUNIT_EXPECT_NE(test, a, b)		UNIT_CHECK(test, false, a, !=, b)
#define KUNIT_ASSERT_EQ(test, a, b)		UNIT_CHECK(test, true, a, ==, b)
#define KUNIT_ASSERT_EQ_MSG(test, a, b, ...)	UNIT_CHECK(test, true, a, ==, b, __VA_ARGS__)
#define KUNIT_ASSERT_LE_MSG(test, a, b, ...)	UNIT_CHECK(test, true, a, <=, b, __VA_ARGS__)
#define KUNIT_ASSERT_TRUE_MSG(test, a, ...)	UNIT_CHECK(test, true, !!(a), ==, 1, __VA_ARGS__)
#define KUNIT_ASSERT_TRUE(test, a)		UNIT_CHECK(test, true, !!(a), ==, 1)
#define KUNIT_ASSERT_FALSE(test, a)		UNIT_CHECK(test, true, !!(a), ==, 0)
#define KUNIT_ASSERT_NOT_NULL(test, a)		UNIT_CHECK(test, true, a, !=, NULL)

#endif /* UNIT_KUNIT_TEST_H */
