// SPDX-License-Identifier: GPL-2.0-only
/* Comparing names, and keeping other people's text harmless in each output. */
#include <ctype.h>

#include "base/util.h"

static int fold(unsigned char c)
{
	return c == '-' ? '_' : tolower(c);
}

/* Letter case does not matter, nor does '-' for '_'. */
bool same_name(const char *a, const char *b)
{
	for (; *a && fold(*a) == fold(*b); a++)
		b++;
	return !*a && !*b;
}

char *fold_name(char *key, const char *name)
{
	int n = 0;

	for (; n <= MAX_NAME && name[n]; n++)
		key[n] = fold(name[n]);
	key[n] = '\0';
	return key;
}

/* The value of the key @name, in any letter case, or NULL. */
json_t *json_member(json_t *object, const char *name)
{
	json_t *value = json_object_get(object, name);
	const char *key;

	if (value)
		return value;
	json_object_foreach(object, key, value)
		if (!strcasecmp(key, name))
			return value;
	return NULL;
}

/* Edit distance, over the first MAX_NAME characters. */
int name_distance(const char *a, const char *b)
{
	int row[MAX_NAME + 1], n = strnlen(b, MAX_NAME);

	for (int j = 0; j <= n; j++)
		row[j] = j;
	for (int i = 0; i < MAX_NAME && a[i]; i++) {
		int diagonal = row[0]++;

		for (int j = 1; j <= n; j++) {
			int replace = diagonal + (fold(a[i]) != fold(b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[n];
}

/* The length of a UTF-8 character that is not a control, or 0. */
static int visible_length(const unsigned char *s)
{
	int n = *s < 0xc2 ? 0 : *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : *s < 0xf5 ? 4 : 0;

	if (*s < 0x80)
		return *s >= ' ' && *s != 0x7f;
	for (int i = 1; i < n; i++)
		if ((s[i] & 0xc0) != 0x80)
			return 0;
	/* The C1 controls, and overlong forms that could stand for any. */
	if (((*s == 0xc2 || *s == 0xe0) && s[1] < 0xa0) || (*s == 0xf0 && s[1] < 0x90))
		return 0;
	/* Surrogates, and what lies beyond Unicode. */
	if ((*s == 0xed && s[1] >= 0xa0) || (*s == 0xf4 && s[1] >= 0x90))
		return 0;
	return n;
}

/* Replaces, in place, whatever a terminal would obey. */
char *printable(char *text)
{
	for (unsigned char *s = (unsigned char *)text; *s;) {
		int n = visible_length(s);

		if (!n)
			*s = isspace(*s) ? ' ' : '?';
		s += n ?: 1;
	}
	return text;
}

json_t *json_text(const char *text)
{
	char *copy = printable(must(strdup(text)));
	json_t *value = json_string(copy);

	free(copy);
	return value;
}

char *shell_quote(const char *word)
{
	char *shown = printable(must(strdup(word))), *text, *to;
	bool plain = *word, escaped = strcmp(shown, word);

	for (const char *c = word; *c; c++)
		plain &= isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c);
	if (plain)
		return shown;
	free(shown);
	text = must(malloc(4 * strlen(word) + 4));
	to = stpcpy(text, escaped ? "$'" : "'");
	for (const unsigned char *c = (void *)word; *c; c++) {
		if (escaped && (!isprint(*c) || *c > '~' || strchr("'\\", *c)))
			to += sprintf(to, "\\%03o", *c);
		else if (*c == '\'')
			to = stpcpy(to, "'\\''");
		else
			*to++ = *c;
	}
	strcpy(to, "'");
	return text;
}

char *shell_join(char *const *words)
{
	char *line = NULL;

	for (; *words; words++) {
		char *word = shell_quote(*words);

		join_text(&line, " ", word);
		free(word);
	}
	return line;
}

/* With a thousand processes, fprintf() would be a third of all that "top" costs. */
void put_integer(FILE *out, int64_t number)
{
	uint64_t left = number < 0 ? -(uint64_t)number : (uint64_t)number;
	char digits[20];
	int n = 0;

	if (number < 0)
		putc_unlocked('-', out);
	do {
		digits[n++] = '0' + left % 10;
		left /= 10;
	} while (left);
	while (n)
		putc_unlocked(digits[--n], out);
}

void put_csv(FILE *out, const char *text)
{
	char first = text[strspn(text, " ")];
	bool formula = first && strchr("=+-@\t\r", first);

	if (!formula && !strpbrk(text, ",;\"\r\n")) {
		fputs_unlocked(text, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

/* The value of a Prometheus label, with its quotes. For printable text it is a JSON string too. */
void put_label(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\' || *text == '\n')
			putc_unlocked('\\', out);
		putc_unlocked(*text == '\n' ? 'n' : *text, out);
	}
	putc_unlocked('"', out);
}

void put_json_line(FILE *out, json_t *value, int digits)
{
	char *text = must(json_dumps(must(value), JSON_COMPACT | JSON_REAL_PRECISION(digits)));

	fputs(text, out);
	fputc('\n', out);
	free(text);
	json_decref(value);
}
