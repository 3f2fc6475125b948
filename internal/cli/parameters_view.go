package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var changeWords = map[v1alpha1.ParameterChange]string{
	v1alpha1.ParameterChangeReload:  "a reload, which disturbs no client",
	v1alpha1.ParameterChangeRestart: "a restart of each member in turn",
	v1alpha1.ParameterChangeRefused: "is refused, as it is set only when the Cluster is created",
}

func (l lookup) draw(out screen.Screen, settings []*setting) {
	if len(settings) == 1 {
		l.drawOne(out, settings[0])
		return
	}
	hasComponents := slices.ContainsFunc(settings, func(s *setting) bool { return s.Component != settings[0].Component })
	row := func(component, name, change, value, takes string) (cells []string) {
		if hasComponents {
			cells = append(cells, component)
		}
		if cells = append(cells, name, change); l.cluster != nil {
			cells = append(cells, value)
		}
		return append(cells, takes)
	}
	table := screen.Table{Header: row("COMPONENT", "NAME", "CHANGE", "SET TO", "TAKES")}
	table.Yielding = len(table.Header) - 1
	for _, s := range settings {
		table.Add(row(s.Component, s.Name, string(s.Change), s.Value, s.takes())...)
	}
	out.Table(table)
}

func (l lookup) drawOne(out screen.Screen, s *setting) {
	out.Line(screen.Bold, "%s in %s %s", s.Name, l.definition.Name, l.version)
	if s.Reserved != "" {
		out.Item(screen.Bad, "Reserved:  ", s.Reserved)
		return
	}
	out.Item(screen.Bold, "Takes:   ", s.takes())
	out.Item(screen.Bold, "Change:  ", strings.TrimSuffix(changeWords[s.Change]+": "+s.Reason, ": "))
	if l.cluster != nil {
		out.Item(screen.Bold, "Set to:  ", cmp.Or(s.Value, "nothing in the spec"))
	}
}

func (s *setting) takes() string {
	text := strings.ToLower(string(s.Type))
	switch {
	case s.Type == v1alpha1.ParameterEnum:
		return strings.Join(s.Values, ", ")
	case s.Pattern != "":
		text += " like " + s.Pattern
	case s.Min != "" && s.Max != "":
		text += " " + s.Min + " to " + s.Max
	case s.Min != "":
		text += " from " + s.Min
	case s.Max != "":
		text += " up to " + s.Max
	}
	if s.Unit != "" {
		text += " (" + s.Unit + ")"
	}
	return text
}
