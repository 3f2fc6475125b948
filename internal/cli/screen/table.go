package screen

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	gap = 2
	// leastCut is how much of a cell is left when a table is too wide.
	leastCut = 12
)

// Cell is text with a style.
type Cell struct {
	Text  string
	Style Style
}

// Table is rows under a header.
type Table struct {
	Header []string
	// Yielding is the column that is cut when the table is too wide.
	Yielding int
	Rows     [][]Cell
}

// Add appends a row with no style, and returns it.
func (t *Table) Add(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = cmp.Or(text, "-") // An empty cell would shift the fields that scripts split a row into.
	}
	t.Rows = append(t.Rows, row)
	return row
}

// Table writes one.
func (s Screen) Table(t Table) {
	var all Table
	all.Add(t.Header...)
	all.Rows = append(all.Rows, t.Rows...)
	widths, total := make([]int, len(t.Header)), -gap
	for i := range widths {
		for _, row := range all.Rows {
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i].Text))
		}
		total += widths[i] + gap
	}
	if yielding := &widths[t.Yielding]; s.Width > 0 && total > s.Width {
		*yielding = min(*yielding, max(*yielding-total+s.Width, leastCut))
	}
	for _, row := range all.Rows {
		var line strings.Builder
		for i, cell := range row {
			text := []rune(cell.Text)
			if len(text) > widths[i] {
				text = append(text[:widths[i]-3], '.', '.', '.')
			}
			line.WriteString(s.Paint(cell.Style, string(text)) + strings.Repeat(" ", widths[i]-len(text)+gap))
		}
		fmt.Fprintln(s, strings.TrimRight(line.String(), " "))
	}
}
