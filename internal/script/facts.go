package script

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Facts are what the commands of Observe say, one a line.
type Facts struct {
	// Position is from any engine that has a primary, and Streaming from one whose primary Ballast elects.
	Position  uint64
	Streaming bool

	// Serving is from one that has no primary.
	Serving bool

	// The rest are from one that elects for itself.
	Leads, Follows bool
	Term           int64
	Seats          []SeatFact
}

// SeatFact is a line "voter POD HANDLE" or "learner POD HANDLE".
type SeatFact struct {
	Name, Handle string
	Votes        bool
}

// ParseFacts refuses a line that is no fact.
func ParseFacts(text string) (facts Facts, err error) {
	flags := map[string]*bool{"serving": &facts.Serving, "streaming": &facts.Streaming, "leads": &facts.Leads, "follows": &facts.Follows}
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case len(words) == 1 && flags[words[0]] != nil:
			*flags[words[0]] = true
		case len(words) == 2 && words[0] == "position":
			facts.Position, err = strconv.ParseUint(words[1], 10, 64)
		case len(words) == 2 && words[0] == "term":
			facts.Term, err = strconv.ParseInt(words[1], 10, 64)
		case (len(words) == 2 || len(words) == 3) && (words[0] == "voter" || words[0] == "learner"):
			facts.Seats = append(facts.Seats, SeatFact{Name: words[1], Handle: words[len(words)-1], Votes: words[0] == "voter"})
		default:
			err = errors.New("it is no fact")
		}
		if err != nil {
			return Facts{}, fmt.Errorf("the definition's Observe says %.80q: %w", strings.TrimSpace(line), err)
		}
	}
	return facts, nil
}

// ParseFigures reads what the commands of Measure say: a name and a number on each line.
func ParseFigures(text string) (map[string]float64, error) {
	figures := map[string]float64{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		value, err := strconv.ParseFloat(words[len(words)-1], 64)
		if err != nil || len(words) != 2 || !slices.Contains([]string{"connections", "max_connections", "transactions"}, words[0]) {
			return nil, fmt.Errorf("the definition's Measure says %.80q, which is no figure", strings.TrimSpace(line))
		}
		figures[words[0]] = value
	}
	return figures, nil
}
