// SPDX-License-Identifier: GPL-2.0-only
/* Runs every case of the suite that it is linked with, or only the one that is named. */
#include <stdarg.h>
#include <stdlib.h>

#include <kunit/test.h>

struct unit_block {
	struct unit_block *next;
	void *memory;
};

void *kunit_kcalloc(struct kunit *test, size_t n, size_t size, int flags)
{
	struct unit_block *block = malloc(sizeof(*block));

	if (!block)
		return NULL;
	/* An allocation of its own lets ASan guard both ends. */
	block->memory = calloc(n, size);
	block->next = test->blocks;
	test->blocks = block;
	return block->memory;
}

void unit_fail(struct kunit *test, bool fatal, const char *file, int line, const char *claim,
	       u64 left, u64 right, const char *format, ...)
{
	va_list arguments;

	printf("# %s:%d: wanted %s, but they are %#llx and %#llx.", file, line, claim, left, right);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');

	test->failed = true;
	if (fatal)
		longjmp(test->end, 1);
}

static void attempt(struct kunit *test, const struct kunit_case *c)
{
	if (setjmp(test->end))
		return;
	if (unit_suite->init && unit_suite->init(test))
		test->failed = true;
	else
		c->run(test);
}

/* A case that checks nothing fails. */
static bool passes(const struct kunit_case *c, const void *param, const char *text)
{
	struct kunit test = { .param_value = param };
	bool ok;

	attempt(&test, c);
	while (test.blocks) {
		struct unit_block *block = test.blocks;

		test.blocks = block->next;
		free(block->memory);
		free(block);
	}
	ok = !test.failed && test.checks;
	printf("# %s %s%s%s: %lu checks\n", ok ? "passed" : "failed", c->name, param ? ", " : "",
	       text, test.checks);
	return ok;
}

int main(int argc, char **argv)
{
	int ran = 0, passed = 0;

	/* A sanitizer ends the program without flushing. */
	setlinebuf(stdout);
	for (const struct kunit_case *c = unit_suite->test_cases; c->run; c++) {
		char text[KUNIT_PARAM_DESC_SIZE] = "";
		const void *param;

		if (argc > 1 && strcmp(argv[1], c->name))
			continue;
		if (!c->param) {
			passed += passes(c, NULL, text);
			ran++;
			continue;
		}
		for (size_t i = 0; (param = c->param(i, text)); i++) {
			passed += passes(c, param, text);
			ran++;
		}
	}
	printf("# %s: %d of %d passed\n", unit_suite->name, passed, ran);
	return !ran || passed != ran;
}
