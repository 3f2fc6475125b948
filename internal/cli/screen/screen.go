// Package screen lays text out for a terminal or a pipe. A pipe gets no colour, and lines that are neither wrapped nor cut.
package screen

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"
)

// Style is a colour or a weight.
type Style string

// The styles. None says anything that the text does not.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Good   Style = "32"
	Notice Style = "33"
	Bad    Style = "31"
)

// Screen writes to one place.
type Screen struct {
	io.Writer
	// Width and Height are zero unless it is a terminal.
	Width, Height int
	Colour        bool
}

// Of measures out as it is now.
func Of(out io.Writer) Screen {
	s := Screen{Writer: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.Width, s.Height, _ = term.GetSize(int(file.Fd())) // With no size, nothing is wrapped.
		s.Colour = os.Getenv("NO_COLOR") == ""
	}
	return s
}

// Clean keeps text that came from an engine or a user from steering the terminal.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, text)
}

// Paint returns clean text in a style.
func (s Screen) Paint(style Style, text string) string {
	if !s.Colour || style == Plain || text == "" {
		return Clean(text)
	}
	return "\x1b[" + string(style) + "m" + Clean(text) + "\x1b[0m"
}

// Line writes a paragraph.
func (s Screen) Line(style Style, format string, args ...any) {
	s.hang(Plain, "", style, fmt.Sprintf(format, args...))
}

// Item writes a label, and beside it text that wraps under itself.
func (s Screen) Item(style Style, label, text string) { s.hang(style, label, Plain, text) }

func (s Screen) hang(labelStyle Style, label string, style Style, text string) {
	const narrowest = 20
	if text = Clean(text); s.Width > 0 {
		text = wordwrap.WrapString(text, uint(max(s.Width-len(label), narrowest)))
	}
	margin := s.Paint(labelStyle, label)
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(s, margin+s.Paint(style, line))
		margin = strings.Repeat(" ", len(label))
	}
}
