package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ballast-db/ballast/internal/wire"
)

// Ballast's place in a MySQL log is the number of its transactions. A promotion commits an empty one, whose
// source has the epoch in it and whose number is its own place. So a set of GTIDs holds the log's whole history.
const markerPrefix = "ba11a570-0000-0000-0000-"

func markerOf(epoch int64, place wire.Position) string {
	return fmt.Sprintf("%s%012x:%d", markerPrefix, epoch, place)
}

type span struct{ first, last uint64 }

// gtids has, for each source, its spans in order and apart. A tag is a part of the source.
type gtids map[string][]span

// parseGTIDs reads any number of sets, as MySQL prints them, into their union.
func parseGTIDs(sets ...string) (gtids, error) {
	all := gtids{}
	for _, entry := range strings.FieldsFunc(strings.ToLower(strings.Join(sets, ",")), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		parts := strings.Split(entry, ":")
		source := parts[0]
		for _, part := range parts[1:] {
			if part != "" && (part[0] < '0' || part[0] > '9') {
				source = parts[0] + ":" + part
				continue
			}
			parsed, err := parseSpan(part)
			if err != nil {
				return nil, fmt.Errorf("%q is no set of GTIDs: %w", entry, err)
			}
			all[source] = append(all[source], parsed)
		}
	}
	for source, spans := range all {
		all[source] = joined(spans)
	}
	return all, nil
}

func parseSpan(text string) (s span, err error) {
	text, _, _ = strings.Cut(text, "#") // gtid_owned names the session too.
	first, last, isRange := strings.Cut(text, "-")
	if s.first, err = strconv.ParseUint(first, 10, 63); err != nil || !isRange {
		return span{s.first, s.first}, err
	}
	if s.last, err = strconv.ParseUint(last, 10, 63); err == nil && s.last < s.first {
		err = errors.New("a range ends before it begins")
	}
	return s, err
}

func joined(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	kept := spans[:1]
	for _, next := range spans[1:] {
		if last := &kept[len(kept)-1]; next.first <= last.last+1 {
			last.last = max(last.last, next.last)
		} else {
			kept = append(kept, next)
		}
	}
	return kept
}

func (g gtids) with(other gtids) gtids {
	all := gtids{}
	for _, set := range []gtids{g, other} {
		for source, spans := range set {
			all[source] = joined(slices.Concat(all[source], spans))
		}
	}
	return all
}

func (g gtids) count() (total wire.Position) {
	for _, spans := range g {
		for _, s := range spans {
			total += wire.Position(s.last - s.first + 1)
		}
	}
	return total
}

func (g gtids) contains(other gtids) bool {
	for source, spans := range other {
		for _, s := range spans {
			if !slices.ContainsFunc(g[source], func(have span) bool { return have.first <= s.first && s.last <= have.last }) {
				return false
			}
		}
	}
	return true
}

// split parts the transactions that one server made from the rest.
func (g gtids) split(serverUUID string) (own, rest gtids) {
	own, rest = gtids{}, gtids{}
	for source, spans := range g {
		if uuid, _, _ := strings.Cut(source, ":"); uuid == serverUUID {
			own[source] = spans
		} else {
			rest[source] = spans
		}
	}
	return own, rest
}

// history returns where each epoch of the log ends, oldest first. The last is the log's tip.
func (g gtids) history() []wire.Tip {
	ends := []wire.Tip{{}}
	for _, source := range slices.Sorted(maps.Keys(g)) {
		digits, isMarker := strings.CutPrefix(source, markerPrefix)
		if epoch, err := strconv.ParseInt(digits, 16, 64); isMarker && err == nil {
			ends[len(ends)-1].Position = wire.Position(g[source][0].first - 1)
			ends = append(ends, wire.Tip{Epoch: epoch})
		}
	}
	ends[len(ends)-1].Position = g.count()
	return ends
}

func (g gtids) tip() wire.Tip {
	history := g.history()
	return history[len(history)-1]
}

func (g gtids) String() string {
	var entries []string
	for _, source := range slices.Sorted(maps.Keys(g)) {
		entry := source
		for _, s := range g[source] {
			if entry += fmt.Sprint(":", s.first); s.last != s.first {
				entry += fmt.Sprint("-", s.last)
			}
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, ",")
}
