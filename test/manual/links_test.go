package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/test/lab"
)

var (
	link        = regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func prose(t *testing.T, page string) string { return fenced.ReplaceAllString(read(t, page), "") }

func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsSomewhereAndEveryPageHasOne(t *testing.T) {
	linked := []string{"README.md"}
	for _, page := range Pages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
				linked = append(linked, target)
			}
			if _, err := os.Stat(filepath.Join(lab.Root(), target)); assert.NoError(t, err, page) && match[2] != "" {
				assert.Contains(t, anchorsOf(t, target), match[2], "from %s to %s", page, target)
			}
		}
	}
	assert.Subset(t, linked, Pages(t))
}
