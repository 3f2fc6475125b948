package failover

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/internal/wire"
)

func TestThePolicyChoosesOnlyAmongSafeMembers(t *testing.T) {
	for name, c := range map[string]struct {
		edits                       edits
		tips                        map[string]wire.Tip
		preferred, barred, unsuited string
		async                       bool
		want                        string
	}{
		"a preferred one":                    {tips: tipsOf(9, 9, 9), preferred: "c", want: "c"},
		"though another is ahead":            {tips: tipsOf(7, 9, 8), preferred: "c", want: "c"},
		"but not if it may lack a write":     {tips: tipsOf(0, 9, 8), preferred: "c", want: "b"},
		"nor if it is unsuited":              {tips: tipsOf(9, 9, 9), preferred: "b", unsuited: "b", want: "c"},
		"nor if it has just failed":          {tips: tipsOf(9, 9, 9), preferred: "a", want: "b"},
		"nor over a successor":               {edits: edits{"a": resignedFor("c")}, tips: tipsOf(9, 9, 9), preferred: "ab", want: "c"},
		"not a barred one":                   {tips: tipsOf(7, 9, 8), barred: "b", want: "c"},
		"rather an unsuited one":             {tips: tipsOf(0, 9, 9), barred: "b", unsuited: "c", want: "c"},
		"or the one that resigned":           {tips: tipsOf(9, 9, 9), barred: "bc", want: "a"},
		"unless it alone is safe":            {tips: tipsOf(0, 9, 8), preferred: "c", barred: "b", want: "b"},
		"the longest log under Async":        {tips: tipsOf(7, 9, 8), preferred: "c", barred: "b", async: true, want: "b"},
		"and the policy among those as long": {tips: tipsOf(7, 9, 9), barred: "b", async: true, want: "c"},
	} {
		scene := sceneOf("abc", "abc", edits{"a": gone}, c.edits)
		scene.Preferred, scene.Barred = strings.Split(c.preferred, ""), strings.Split(c.barred, "")
		scene.Unsuited, scene.Async = strings.Split(c.unsuited, ""), c.async
		chosen, _ := elect(&Coordinator{Name: "x"}, scene, c.tips)
		assert.Equal(t, c.want, chosen, name)
	}
}

func TestAForcedElectionHeedsThePolicyOnlyInATie(t *testing.T) {
	for want, tips := range map[string]map[string]wire.Tip{"d": tipsOf(0, 0, 0, 9, 8), "e": tipsOf(0, 0, 0, 9, 9)} {
		c, scene := &Coordinator{Name: "x"}, sceneOf("abcde", "de", edits{"de": gone})
		scene.Barred = []string{"d"}
		c.Force(scene, dawn)
		chosen, _ := elect(c, scene, tips)
		assert.Equal(t, want, chosen)
	}
}
