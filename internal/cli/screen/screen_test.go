package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func draw(s Screen) string {
	var out strings.Builder
	s.Writer = &out
	table := Table{Header: []string{"NAME", "NODE", "HEALTH"}, Yielding: 1}
	table.Add("shop-0", "ip-10-0-0-1.eu-west-1.compute.internal", "Failing")[2].Style = Bad
	table.Add("shop-1", "", "\x1b[2J")
	s.Table(table)
	s.Item(Bold, "Waits:  ", "the volume of shop-0 is full, so raise its size")
	return out.String()
}

func TestAPipeGetsWholeLinesAndNoControls(t *testing.T) {
	assert.Equal(t, `NAME    NODE                                    HEALTH
shop-0  ip-10-0-0-1.eu-west-1.compute.internal  Failing
shop-1  -                                        [2J
Waits:  the volume of shop-0 is full, so raise its size
`, draw(Screen{}))
}

func TestATerminalGetsWhatFits(t *testing.T) {
	assert.Equal(t, "NAME    NODE                HEALTH\n"+
		"shop-0  ip-10-0-0-1.eu-...  \x1b[31mFailing\x1b[0m\n"+
		"shop-1  -                    [2J\n"+
		"\x1b[1mWaits:  \x1b[0mthe volume of shop-0 is\n"+
		"        full, so raise its size\n", draw(Screen{Width: 35, Colour: true}))
}
