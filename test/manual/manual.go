// Package manual reads the examples in the docs, so that tests run what users are shown.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

var (
	fenced = regexp.MustCompile("(?ms)^ *```([a-z]*)\n(.*?)^ *```$")
	indent = regexp.MustCompile(`^ *`)
)

// Pages names every page, from the top of the repository.
func Pages(t testing.TB) []string {
	t.Helper()
	var pages []string
	for _, dir := range []string{"", "docs"} {
		files, err := filepath.Glob(filepath.Join(lab.Root(), dir, "*.md"))
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			pages = append(pages, filepath.Join(dir, filepath.Base(file)))
		}
	}
	return pages
}

func read(t testing.TB, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(lab.Root(), page))
	require.NoError(t, err)
	return string(text)
}

// Blocks returns a page's examples in one language, such as yaml or sh.
func Blocks(t testing.TB, page, language string) (blocks []string) {
	t.Helper()
	for _, match := range fenced.FindAllStringSubmatch(read(t, page), -1) {
		if match[1] == language {
			blocks = append(blocks, regexp.MustCompile("(?m)^"+indent.FindString(match[0])).ReplaceAllString(match[2], ""))
		}
	}
	return blocks
}

// Script returns the one shell example on a page that has some text.
func Script(t testing.TB, page, text string) string {
	t.Helper()
	found := slices.DeleteFunc(Blocks(t, page, "sh"), func(block string) bool { return !strings.Contains(block, text) })
	require.Len(t, found, 1, "examples with %q in %s", text, page)
	return found[0]
}
